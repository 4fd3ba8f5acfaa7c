"""The tables that come with foldwise. Imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Sample:
    """A table that can be opened by name."""

    name: str
    target: str
    task: str
    rows: int
    columns: int
    description: str
    synthetic: bool = False


SAMPLES: dict[str, Sample] = {
    sample.name: sample
    for sample in (
        Sample(
            name="iris",
            target="species",
            task="multiclass",
            rows=150,
            columns=5,
            description="Three species of iris, by petal and sepal size",
        ),
        Sample(
            name="wine",
            target="cultivar",
            task="multiclass",
            rows=178,
            columns=14,
            description="Three Italian cultivars, by the wine's chemistry",
        ),
        Sample(
            name="breast-cancer",
            target="diagnosis",
            task="binary",
            rows=569,
            columns=31,
            description="Benign or malignant, by the shape of cell nuclei",
        ),
        Sample(
            name="diabetes",
            target="progression",
            task="regression",
            rows=442,
            columns=11,
            description="How far diabetes has progressed after a year",
        ),
        Sample(
            name="digits",
            target="digit",
            task="multiclass",
            rows=1797,
            columns=65,
            description="Handwritten digits, as 8 by 8 pixels",
        ),
        Sample(
            name="churn",
            target="churned",
            task="binary",
            rows=1500,
            columns=11,
            description="Synthetic: who leaves; gaps, imbalance and a leak",
            synthetic=True,
        ),
        Sample(
            name="houses",
            target="price",
            task="regression",
            rows=1200,
            columns=10,
            description="Synthetic: skewed prices; categories, a date, gaps",
            synthetic=True,
        ),
    )
}
