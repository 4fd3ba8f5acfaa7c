"""Describes a table: its statistics, missing values and relations to the target."""
