"""A run as a script of plain pandas and scikit-learn."""
