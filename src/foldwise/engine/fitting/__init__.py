"""Fitting one pipeline, and reading its predictions."""
