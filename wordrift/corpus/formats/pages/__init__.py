"""Formats made for reading: web pages, e-books, Word, PDF, scanned pages and newspaper exports."""
