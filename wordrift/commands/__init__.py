"""Click commands that parse, call the API and print. They import only click until one runs."""
