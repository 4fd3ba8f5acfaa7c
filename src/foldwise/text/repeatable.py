"""A switch that makes output the same on every machine, for the demos' screenshots."""

from contextvars import ContextVar

REPEATABLE = ContextVar("repeatable", default=False)
"""While this is set, times, file sizes, the working folder and installed extras are hidden."""
