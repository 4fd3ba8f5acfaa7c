"""Many models ranked on the same folds."""
