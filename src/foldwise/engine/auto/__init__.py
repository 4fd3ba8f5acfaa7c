"""The best blend of models that a time budget allows."""
