"""Predicting new rows with a fitted model."""
