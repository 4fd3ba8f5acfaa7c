"""Getting a table in."""
