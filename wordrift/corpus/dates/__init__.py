"""When a document was written."""
