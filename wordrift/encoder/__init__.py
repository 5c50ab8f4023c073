"""Sentences in, one vector a word out. The only home of torch, which only worker processes import."""
