"""Measuring the change of one word, as every question about change does."""
