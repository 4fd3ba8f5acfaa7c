"""The views of a supervised run."""
