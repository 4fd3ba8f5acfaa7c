"""Principal components, and how many of them beat shuffled data."""
