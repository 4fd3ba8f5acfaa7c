"""Steps that shape a table and learn nothing: name, stack, join, derive and filter."""
