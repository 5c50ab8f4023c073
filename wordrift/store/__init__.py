"""The index folder. The only home of FAISS and SQL, both imported late so that workers never load them."""
