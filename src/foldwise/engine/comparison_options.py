"""The options of `compare`. Imports nothing heavy."""

from collections.abc import Collection, Iterable

from foldwise.errors import InputError, suggest
from foldwise.registry import SUPERVISED, analysis_names, find_analysis

BASELINE = "baseline"
ONE_MODELS_OPTIONS = ("model", "params", "grid", "search", "trials", "nested", "budget", "name")
"""The options that a comparison does not take: each model runs with its defaults."""


def comparable() -> list[str]:
    """Return the analyses whose models can be compared."""
    return [name for name in analysis_names() if find_analysis(name).can_compare]


def analysis_to_compare(options: Collection[str], models: str | Iterable[str] | None) -> str:
    """Return the first analysis that has these options and models, and needs no other target.

    >>> analysis_to_compare(["target"], None), analysis_to_compare(["k"], None)
    ('supervised', 'clusters')
    """
    for analysis in map(find_analysis, comparable()):
        known = set(options) - {"file"} <= analysis.options.keys()
        known &= set(_names(models)) <= analysis.models.keys()
        if known and ("target" in options or not analysis.needs_target):
            return analysis.name
    return SUPERVISED


def read_models(given: str | Iterable[str] | None, analysis: str = SUPERVISED) -> tuple[str, ...]:
    """Return the names in a list or in text with commas, checked against the analysis's models.

    >>> read_models("tree, KNN,tree")
    ('tree', 'knn')
    """
    if not find_analysis(analysis).can_compare:
        raise InputError(f"The analysis {analysis} has no models to compare.", "analysis")
    known = find_analysis(analysis).models
    for name in _names(given):
        if name not in known:
            raise InputError(
                f'"{name}" is not a model to compare. {suggest(name, known)}', "models"
            )
    return _names(given)


def _names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    parts = [given] if isinstance(given, str) else given or ()
    names = (name.strip().lower() for part in parts for name in str(part).split(","))
    return tuple(dict.fromkeys(filter(None, names)))
