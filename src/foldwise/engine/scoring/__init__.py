"""Scores, thresholds and baselines, from predictions."""
