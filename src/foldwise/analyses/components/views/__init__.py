"""The views of a run of `components`."""
