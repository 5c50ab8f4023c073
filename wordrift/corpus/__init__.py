"""Files to documents, documents to sentences, and sentences to words."""
