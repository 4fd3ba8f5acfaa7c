"""The kinds of run. Each is one folder here, and one line in `foldwise/registry.py`."""
