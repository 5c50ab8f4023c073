"""The forward pass in int8, without torch."""
