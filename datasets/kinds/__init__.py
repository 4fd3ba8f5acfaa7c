"""Reading each column as one kind: numeric, date, category, boolean or text."""
