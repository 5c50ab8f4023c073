"""Tables of words that people rated for concreteness."""
