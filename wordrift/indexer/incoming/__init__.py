"""The documents of one run: read, held in a scratch file, and matched with those that the index has."""
