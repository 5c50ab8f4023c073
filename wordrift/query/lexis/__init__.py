"""Questions that count words: which came and went, which keep company, and which took another's place."""
