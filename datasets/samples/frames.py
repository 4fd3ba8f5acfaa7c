"""The samples' rows: scikit-learn's bundled tables, and those that are generated here."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.datasets.samples.catalogue import wave
from foldwise.datasets.samples.items import baskets, ratings

_IRIS = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
_WINE = [
    "alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols",
    "flavanoids", "nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue",
    "od280_od315", "proline",
]  # fmt: skip
_NUCLEUS = [
    "radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity",
    "concave_points", "symmetry", "fractal_dimension",
]  # fmt: skip
_DIABETES = ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6"]


def sample_frame(name: str) -> pd.DataFrame:
    """Return the rows of the sample called `name`."""
    return _MAKERS[name]()


def _bundled(file: str) -> Path:
    # Importing scikit-learn for its loaders would take ten times as long as reading their files.
    package = find_spec("sklearn")
    assert package and package.origin
    return Path(package.origin).parent / "datasets" / "data" / file


def _classified(file: str, features: list[str], target: str, classes: list[str]) -> pd.DataFrame:
    frame = pd.read_csv(_bundled(file), skiprows=1, names=[*features, target])
    frame[target] = frame[target].map(dict(enumerate(classes)))
    return frame


def _iris() -> pd.DataFrame:
    return _classified("iris.csv", _IRIS, "species", ["setosa", "versicolor", "virginica"])


def _wine() -> pd.DataFrame:
    return _classified("wine_data.csv", _WINE, "cultivar", ["class_0", "class_1", "class_2"])


def _breast_cancer() -> pd.DataFrame:
    forms = ("mean_{}", "{}_error", "worst_{}")
    features = [form.format(measure) for form in forms for measure in _NUCLEUS]
    return _classified("breast_cancer.csv", features, "diagnosis", ["malignant", "benign"])


def _diabetes() -> pd.DataFrame:
    frame = pd.read_csv(_bundled("diabetes_data_raw.csv.gz"), sep=" ", names=_DIABETES)
    frame["progression"] = np.loadtxt(_bundled("diabetes_target.csv.gz"))
    return frame


def _digits() -> pd.DataFrame:
    pixels = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    return pd.read_csv(_bundled("digits.csv.gz"), names=[*pixels, "digit"])


# The generated tables use RandomState because NumPy promises that its numbers never change.


def _churn(rows: int = 1500, *, later: bool = False) -> pd.DataFrame:
    """A later month has newer customers and higher fees, and those on the basic plan leave."""
    random = np.random.RandomState(3 if later else 1)
    contract = random.choice(["monthly", "one year", "two years"], rows, p=[0.5, 0.3, 0.2])
    plan = random.choice(3, rows, p=[0.45, 0.35, 0.2])
    tenure = np.ceil(random.beta(1.1, 1.8, rows) * (40 if later else 72)).astype(int)
    fee = (25 + 9 * later + 22 * plan + random.normal(0, 9, rows)).clip(9).round(2)
    calls = random.poisson(1.4, rows)
    autopay = random.rand(rows) < 0.55
    odds = np.exp(
        -3.5 + 1.7 * (contract == "monthly") - 0.045 * tenure + 0.025 * fee + 0.55 * calls
        - 0.7 * autopay + later * (2.8 * (plan == 0) - 2)
    )  # fmt: skip
    churned = random.rand(rows) < odds / (1 + odds)
    frame = pd.DataFrame(
        {
            "customer_id": [
                f"C{number}" for number in 10_000 + later * rows + random.permutation(rows)
            ],
            "age": random.normal(44, 14, rows).clip(18, 90).round(),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "plan": np.array(["basic", "plus", "premium"])[plan],
            "contract": contract,
            "tenure_months": tenure,
            "monthly_fee": fee,
            "support_calls": calls,
            "autopay": np.where(autopay, "yes", "no"),
            "exit_reason": random.choice(["price", "service", "moved"], rows),
            "churned": np.where(churned, "yes", "no"),
        }
    )
    frame["age"] = frame["age"].mask(random.rand(rows) < 0.08)
    frame["region"] = frame["region"].mask(random.rand(rows) < 0.03)
    # The planted leak: only those who have left were asked why.
    frame["exit_reason"] = frame["exit_reason"].where(churned)
    return frame


def _houses(rows: int = 1200) -> pd.DataFrame:
    random = np.random.RandomState(2)
    district = random.choice(5, rows, p=[0.15, 0.2, 0.3, 0.25, 0.1])
    style = random.choice(3, rows, p=[0.35, 0.35, 0.3])
    area = np.exp(random.normal(4.3 + 0.25 * style, 0.3)).round()
    built = random.randint(1920, 2021, rows)
    distance = random.gamma(3, 0.6 + 0.9 * district).round(1)
    garage = random.rand(rows) < 0.25 + 0.25 * style
    day = random.randint(0, 4 * 365, rows)
    price = np.exp(
        8.6 + 0.85 * np.log(area) + np.array([0.35, 0.45, 0.1, 0, -0.15])[district]
        + 0.003 * (built - 1970) - 0.015 * distance + 0.07 * garage + 0.00012 * day
        + random.normal(0, 0.13, rows)
    )  # fmt: skip
    frame = pd.DataFrame(
        {
            "sold_on": np.datetime64("2021-01-01") + day,
            "district": np.array(["centre", "harbour", "park", "suburb", "village"])[district],
            "style": np.array(["flat", "terraced", "detached"])[style],
            "area_m2": area,
            "bedrooms": (area / 35 + random.normal(0, 0.7, rows)).clip(1).round(),
            "year_built": built,
            "km_to_centre": distance,
            "garage": np.where(garage, "yes", "no"),
            "heating": random.choice(["gas", "electric", "heat pump"], rows, p=[0.5, 0.3, 0.2]),
            "price": price.round(-2),
        }
    )
    frame["year_built"] = frame["year_built"].mask(random.rand(rows) < 0.1)
    frame["heating"] = frame["heating"].mask(random.rand(rows) < 0.05)
    return frame.astype({"area_m2": int, "bedrooms": int, "price": int})


def _wave(rows: int = 60) -> pd.DataFrame:
    random = np.random.RandomState(6)
    x = random.uniform(0, 2 * np.pi, rows).round(2)
    y = np.array([wave(value) for value in x]) + random.normal(0, 0.6, rows)
    return pd.DataFrame({"x": x, "y": y.round(2)})


def _shoppers(rows: int = 600) -> pd.DataFrame:
    random = np.random.RandomState(3)
    kind = random.choice(4, rows, p=[0.35, 0.3, 0.2, 0.15])

    def around(centres: list[float], spread: float) -> "pd.Series[float]":
        return pd.Series(random.normal(np.array(centres)[kind], spread))

    return pd.DataFrame(
        {
            "shopper_id": [f"S{number}" for number in 1000 + random.permutation(rows)],
            "age": around([42, 29, 63, 47], 7).clip(18).round().astype(int),
            "visits_a_month": around([4.5, 13, 8, 3], 1.4).clip(0.3).round(1),
            "basket_value": around([105, 24, 42, 150], 12).clip(4).round(2),
            "discount_percent": around([18, 9, 41, 6], 4.5).clip(0).round(1),
            "online_percent": around([24, 36, 12, 78], 9).clip(0, 100).round().astype(int),
        }
    )


def _demand(days: int = 730) -> pd.DataFrame:
    random, day = np.random.RandomState(5), np.arange(days)
    week = np.array([0.85, 0.9, 0.95, 1, 1.15, 1.4, 0.7])[day % 7]
    year = 1 + 0.15 * np.cos(2 * np.pi * day / 365)
    cups = random.poisson((180 + 0.08 * day) * week * year)
    frame = pd.DataFrame({"date": np.datetime64("2023-01-02") + day, "cups": cups})
    return frame[~np.isin(day, random.choice(days - 100, 6, replace=False))].reset_index(drop=True)


def _payments(rows: int = 2000, frauds: int = 20) -> pd.DataFrame:
    random = np.random.RandomState(4)
    items = 1 + random.poisson(3, rows)
    amount = items * random.lognormal(2.3, 0.3, rows)
    hour = random.normal(14, 3, rows).clip(6, 23).round()
    distance = random.gamma(3, 3, rows)
    method = random.choice(["tap", "chip", "online"], rows, p=[0.55, 0.3, 0.15]).astype(object)
    fraud = random.choice(rows, frauds, replace=False)
    large, far, at_night, typed = np.array_split(fraud, 4)
    amount[large] *= random.uniform(4, 12, len(large))
    distance[far] = random.uniform(80, 400, len(far))
    hour[at_night] = random.randint(1, 5, len(at_night))
    method[typed] = "typed in"
    return pd.DataFrame(
        {
            "payment_id": [f"P{number}" for number in 10_000 + random.permutation(rows)],
            "amount": amount.round(2),
            "items": items,
            "hour": hour.astype(int),
            "km_from_home": distance.round(1),
            "method": method,
            "fraud": np.where(np.isin(np.arange(rows), fraud), "yes", "no"),
        }
    )


_MAKERS: dict[str, Callable[[], pd.DataFrame]] = {
    "baskets": baskets,
    "ratings": ratings,
    "iris": _iris,
    "wine": _wine,
    "breast-cancer": _breast_cancer,
    "diabetes": _diabetes,
    "digits": _digits,
    "churn": _churn,
    "churn-later": partial(_churn, later=True),
    "houses": _houses,
    "wave": _wave,
    "demand": _demand,
    "shoppers": _shoppers,
    "payments": _payments,
}
