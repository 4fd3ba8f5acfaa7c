"""The tables that come with foldwise. Imports nothing heavy."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    """A table that can be opened by name."""

    name: str
    target: str
    """Empty for a sample that has nothing to predict."""
    task: str
    """A supervised task, or else the analysis that the app opens it with."""
    rows: int
    columns: int
    description: str


_ENTRIES = (
    ("iris", "species", "multiclass", 150, 5, "Three species of iris, by petal and sepal size"),
    ("wine", "cultivar", "multiclass", 178, 14, "Three Italian cultivars, by the wine's chemistry"),
    ("breast-cancer", "diagnosis", "binary", 569, 31,
     "Benign or malignant, by the shape of cell nuclei"),
    ("diabetes", "progression", "regression", 442, 11,
     "How far diabetes has progressed after a year"),
    ("digits", "digit", "multiclass", 1797, 65, "Handwritten digits, as 8 by 8 pixels"),
    ("churn", "churned", "binary", 1500, 11, "Synthetic: who leaves; missing values and a leak"),
    ("churn-later", "churned", "binary", 1500, 11,
     "Synthetic: a later month of churn, which has drifted"),
    ("houses", "price", "regression", 1200, 10,
     "Synthetic: skewed prices, dates and missing values"),
    ("wave", "y", "regression", 60, 2, "Synthetic: a known curve, plus noise"),
    ("shoppers", "", "clusters", 600, 6, "Synthetic: four kinds of shopper, and no target"),
    ("payments", "fraud", "anomalies", 2000, 7, "Synthetic: card payments, of which 20 are fraud"),
    ("demand", "cups", "forecast", 724, 2, "Synthetic: a café's daily sales, six days missing"),
    ("baskets", "", "rules", 9969, 2, "Synthetic: grocery orders, with a row for each item"),
    ("ratings", "", "recommend", 8848, 4, "Synthetic: 600 viewers rate 180 films"),
)  # fmt: skip
SAMPLES = {entry[0]: Sample(*entry) for entry in _ENTRIES}


def wave(x: float) -> float:
    """Return the curve that the sample `wave` scatters around."""
    return 5 + 2 * math.sin(x)


TRUE_LINES = {("wave", "x", "y"): wave}
"""The noiseless target along a feature, by sample, feature and target."""
