"""Recommendations: the items that each user is likeliest to want next."""
