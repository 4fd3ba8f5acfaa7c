"""Finding groups of similar rows, and saying whether they are real."""
