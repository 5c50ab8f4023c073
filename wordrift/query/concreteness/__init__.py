"""How concrete a word is in its context, from 1 (abstract) to 7 (concrete)."""
