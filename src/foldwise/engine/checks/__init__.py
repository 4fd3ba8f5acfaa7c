"""What can be wrong with a table, one check a file."""
