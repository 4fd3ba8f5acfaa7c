"""The steps between the typed columns and the model."""
