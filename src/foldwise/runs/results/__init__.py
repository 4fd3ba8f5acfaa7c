"""Writing a finished run's results, and using its model."""
