"""Corpus and encoder in, store out."""
