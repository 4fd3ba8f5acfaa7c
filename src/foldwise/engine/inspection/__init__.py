"""Looking into a fitted model, for the explanations."""
