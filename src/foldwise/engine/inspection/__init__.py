"""Reads, probes and refits a fitted model, for the explanations."""
