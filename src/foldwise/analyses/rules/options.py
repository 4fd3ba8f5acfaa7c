"""The options of association rules."""

from foldwise.engine.option_types import Label, Number
from foldwise.engine.options import Option

_GROUP = "Rules"
_SHARE = Number("SHARE", high=1, whole=False)

BASKET = Option(
    "basket", _GROUP, Label("COL"), "With a row for each item: the column that names its basket."
)
ITEM = Option(
    "item", _GROUP, Label("COL"), "The column of items; with no --basket, of lists of items."
)
SUPPORT = Option(
    "support",
    _GROUP,
    _SHARE,
    "The least share of baskets that hold all of a rule's items. By default it suits the data.",
)
CONFIDENCE = Option(
    "confidence",
    _GROUP,
    _SHARE,
    "The least share of the baskets with a rule's antecedent that also hold its consequent.",
    default=0.25,
)
MAX_ITEMS = Option("max_items", _GROUP, Number(low=2), "The most items in a rule, on both sides.")
