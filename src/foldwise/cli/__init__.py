"""The command line. Slow imports are inside each command, so that `--help` is quick."""

from foldwise.cli.root import main

__all__ = ["main"]
