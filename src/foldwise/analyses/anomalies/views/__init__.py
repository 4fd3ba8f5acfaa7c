"""The views of a run of `anomalies`."""
