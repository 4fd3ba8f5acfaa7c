"""Views of how each kind of model works."""
