"""Reusable widgets. Each is given values to show, posts messages, and never uses the session."""
