"""The command line. Each command imports what is heavy only when it runs."""

from foldwise.cli.root import main

__all__ = ["main"]
