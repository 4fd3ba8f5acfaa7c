"""The views of what the model learned from its features."""

from foldwise.engine.result import Result
from foldwise.views.links import OtherView


def view_of_feature(result: Result, feature: str) -> OtherView:
    """Return the view of how one feature acts: its partial dependence, or a text's words."""
    name = "words" if feature in result.text_features else "dependence"
    return OtherView(name, {"feature": feature})
