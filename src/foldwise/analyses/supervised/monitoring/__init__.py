"""Whether a model still works: drift, scores on new rows, and training again with them."""
