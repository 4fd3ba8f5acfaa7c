"""Plain pandas code that reads a file as foldwise did."""
