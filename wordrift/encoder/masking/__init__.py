"""Words that a model would put in a gap."""
