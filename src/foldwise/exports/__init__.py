"""A run as a script, a notebook, a model or a report."""
