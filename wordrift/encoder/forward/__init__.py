"""A model's forward pass: packed for the BERT family, and padded for any other."""
