"""Sentences, words and their spellings."""
