"""Classical machine learning on tables."""
