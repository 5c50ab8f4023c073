"""The words that could stand in a word's place."""
