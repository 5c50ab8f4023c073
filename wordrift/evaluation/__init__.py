"""Scores against public gold sets, through the product's own index and query code."""
