"""The objective that teaches a small encoder to copy an index's vectors."""
