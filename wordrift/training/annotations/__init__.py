"""Sense-tagged usages and judged pairs, in the formats they come in."""
