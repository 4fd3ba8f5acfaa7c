"""The estimators that no library has."""
