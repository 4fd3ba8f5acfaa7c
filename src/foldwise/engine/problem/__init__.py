"""From a table and a spec to a problem: rows, target, folds and features."""
