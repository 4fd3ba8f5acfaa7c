"""How far new rows have moved from earlier ones."""
