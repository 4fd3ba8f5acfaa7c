"""Reading tables: from bytes, through formats and layout, to typed columns."""
