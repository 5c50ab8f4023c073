"""A word's clusters, and a user's edits to them."""
