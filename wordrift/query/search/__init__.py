"""Usages that are like a given one."""
