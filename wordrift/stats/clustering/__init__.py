"""The default clusterer, and what is judged from its clusters. Pure functions over arrays."""
