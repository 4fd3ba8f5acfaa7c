"""The machine learning: profiling a table, building a problem, training and explaining."""
