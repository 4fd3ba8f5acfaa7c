"""CSV, TSV and text that is aligned with spaces."""
