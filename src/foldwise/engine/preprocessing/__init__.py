"""Describes the pipeline steps that turn a table's columns into a model's input."""
