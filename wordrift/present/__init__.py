"""Results as text, tables, charts and files."""
