"""The candidates of a search, and what they will cost."""
