"""Shapley values: how much each of the table's columns adds to one prediction."""
