"""Where a table's bytes come from, and how large it may be."""
