"""Formats that mark their own documents, sentences or tokens."""
