"""The options of `components`. Imports nothing heavy."""

from foldwise.engine.option_types import CountOrShare, Label
from foldwise.engine.options import Option

COMPONENTS = Option(
    "components",
    "Components",
    CountOrShare("N|SHARE", low=1),
    "How many components to keep, or the share of the variance, such as 0.9. By default all, "
    "up to 100.",
)
LABEL = Option(
    "label",
    "Components",
    Label("COL"),
    "A column to colour the map by. It plays no part in the components.",
)
