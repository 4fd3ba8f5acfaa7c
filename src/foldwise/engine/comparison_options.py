"""The options of `compare`. Imports nothing heavy."""

from collections.abc import Iterable

from foldwise.engine.models.catalogue import MODELS
from foldwise.errors import InputError, suggest

BASELINE = "baseline"
ONE_MODELS_OPTIONS = ("model", "params", "grid", "search", "trials", "nested", "budget", "name")
"""The options that a comparison does not take: each model runs with its defaults."""


def read_models(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """Return the names in a list or in text with commas, checked against the catalogue.

    >>> read_models("tree, KNN,tree")
    ('tree', 'knn')
    """
    parts = [given] if isinstance(given, str) else given or ()
    names = [name.strip().lower() for part in parts for name in str(part).split(",")]
    for name in filter(None, names):
        if name not in MODELS:
            raise InputError(
                f'"{name}" is not a model to compare. {suggest(name, MODELS)}', "models"
            )
    return tuple(dict.fromkeys(filter(None, names)))
