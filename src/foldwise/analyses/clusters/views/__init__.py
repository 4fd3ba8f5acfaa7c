"""The views of a clustering. All follow the choice of k."""
