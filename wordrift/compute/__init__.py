"""Array types, compiled loops and thread limits, which every other package uses."""
