"""Drawing the same picture on every machine and every day, as a demo's screenshots must."""

from contextvars import ContextVar

REPEATABLE = ContextVar("repeatable", default=False)
"""While this is set, times, sizes on disk, the working folder and what is installed go unsaid."""
