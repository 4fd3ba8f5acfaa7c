"""Ranking rows by how odd they are, with the columns that make them so."""
