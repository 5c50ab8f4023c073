"""Formats with a record for each document."""
