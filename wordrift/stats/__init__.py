"""Pure functions over arrays: measures, tests and clusterers."""
