"""Each question is answered once, here, as a small typed result. Interfaces only render results."""
