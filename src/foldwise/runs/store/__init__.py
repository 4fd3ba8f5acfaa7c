"""The folder that holds every run, and the formats of its files."""
