"""Demos: lessons that play by themselves in the real app."""
