"""The test set and the folds."""
