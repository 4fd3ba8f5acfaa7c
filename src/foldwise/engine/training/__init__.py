"""Trains one model: plans its search, cross-validates candidates and builds the result."""
