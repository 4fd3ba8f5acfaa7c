"""The options and models of recommendations."""

import math

from foldwise.analyses.base import Method
from foldwise.engine.models.entry import count, positive
from foldwise.engine.option_types import Label, Number
from foldwise.engine.options import Option

_GROUP = "Recommendations"
_COLUMN = Label("COL")

USER = Option("user", _GROUP, _COLUMN, "The column that names the user or customer.")
ITEM = Option("item", _GROUP, _COLUMN, "The column that names the item.")
RATING = Option("rating", _GROUP, _COLUMN, "A column that says how much the user liked the item.")
LIKED = Option(
    "liked",
    _GROUP,
    Number("RATING", low=-math.inf, whole=False),
    "The least rating that counts as liked. By default, the middle of the scale.",
)
TIME = Option("time", _GROUP, _COLUMN, "A column of times. Each user's latest item is held out.")

AUTO = "auto"
POPULAR = "popular"
"""The baseline."""
TOP = 10
MODELS = {
    "item-to-item": Method(
        "item-to-item",
        "Item to item",
        "Each liked item votes for those that its other users liked.",
        (positive("penalty", AUTO, "How far weak evidence is discounted.", words=(AUTO,)),),
    ),
    "matrix-factorisation": Method(
        "matrix-factorisation",
        "Matrix factorisation",
        "A truncated SVD describes users and items by a few tastes.",
        (count("factors", AUTO, "How many tastes.", high=1000, words=(AUTO,)),),
    ),
}
SEARCHED = {"penalty": (200, 20, 2000), "factors": (16, 4, 8, 32, 64)}
"""The values that `auto` tries. The first wins a tie."""
