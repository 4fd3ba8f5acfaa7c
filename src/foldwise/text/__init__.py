"""Formatting of numbers, lists and users' text."""
