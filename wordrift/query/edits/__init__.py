"""Making edits, listing them and taking them back. `query.clusters` applies them."""
