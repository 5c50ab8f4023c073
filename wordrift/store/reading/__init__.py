"""What a question may ask of the store: documents, words, usages and neighbours. Callers name no column or file."""
