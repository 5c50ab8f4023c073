"""How much a word changed, and which words did."""
