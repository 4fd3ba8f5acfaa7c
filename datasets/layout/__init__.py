"""Finding the data among titles, headers, totals and footnotes."""
