"""Forecasting: the next values of one series or of many, scored from rolling origins."""
