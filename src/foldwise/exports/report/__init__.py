"""A run as one HTML or Markdown document."""
