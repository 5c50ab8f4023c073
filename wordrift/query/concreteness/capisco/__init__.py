"""The three systems of CAPISCO (EVALITA 2020)."""
