"""The views of a profile, for the Explore screen and `describe` alike."""

from foldwise.views.explore.describe import describe_view

__all__ = ["describe_view"]
