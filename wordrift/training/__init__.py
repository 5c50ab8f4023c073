"""The objectives of `finetune`, and their data."""
