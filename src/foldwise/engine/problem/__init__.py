"""A problem and its parts: the rows, target, features, test set and folds."""
