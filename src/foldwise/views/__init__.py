"""Profiles and results as tables and charts, for the app, the command line and the report."""
