"""Changing an index: what to add, how rows are merged, and the commit."""
