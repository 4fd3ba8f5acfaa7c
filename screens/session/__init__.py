"""The state that the screens share."""
