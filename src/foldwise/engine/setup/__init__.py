"""Builds a problem from a table and a spec: guesses the split and checks the options."""
