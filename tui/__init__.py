"""The app: its shell, keys, theme and demos."""
