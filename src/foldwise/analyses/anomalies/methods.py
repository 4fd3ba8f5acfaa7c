"""The methods and options of `anomalies`. Imports nothing heavy."""

from foldwise.analyses.base import Method
from foldwise.engine.models.entry import count
from foldwise.engine.option_types import Label
from foldwise.engine.options import Option

FOREST = Method(
    "isolation-forest",
    "Isolation forest",
    "Splits the rows at random. Odd rows end up alone after few splits.",
    (
        count("n_estimators", 200, "The number of trees."),
        # With scikit-learn's 256, most trees never see a lone odd row, and rank it too low.
        count("max_samples", 4096, "The most rows in each tree.", low=2),
    ),
)
FACTOR = Method(
    "local-outlier-factor",
    "Local outlier factor",
    "Compares a row's density with its neighbours', so it finds rows that are odd for their group.",
    (count("n_neighbors", 20, "How many neighbours a row is compared with.", high=1000),),
)
METHODS = {method.name: method for method in (FOREST, FACTOR)}

LABEL = Option(
    "label",
    "Anomalies",
    Label("COL"),
    "Known anomalies, to score the ranking against. They play no part in making it.",
)
POSITIVE = Option(
    "positive",
    "Anomalies",
    Label("CLASS"),
    "The class of --label that marks an anomaly. By default the rarest.",
)
