"""The expression language: Python's syntax, interpreted over whole arrays from an allow-list."""
