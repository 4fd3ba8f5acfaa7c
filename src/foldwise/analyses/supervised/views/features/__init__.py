"""The views of what the model learned from its features."""
