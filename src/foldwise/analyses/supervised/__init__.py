"""Supervised learning: predicting a target column from the others."""
