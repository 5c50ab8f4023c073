"""When the documents were written, and the periods that a question divides them into."""
