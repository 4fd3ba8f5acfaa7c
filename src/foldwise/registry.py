"""The analyses, by name. Each is imported only once it is asked for.

To add one, write a subclass of `analyses.base.Analysis` and list it in `BUILT_IN`. Another package
adds one by an entry point in the group `foldwise.analyses`. Specs and runs hold only the name, so
neither can make foldwise import anything else.
"""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from foldwise.errors import InputError, suggest

if TYPE_CHECKING:
    from foldwise.analyses.base import Analysis as Analysis

T = TypeVar("T")

SUPERVISED = "supervised"
BUILT_IN = {
    SUPERVISED: "foldwise.analyses.supervised.analysis:Supervised",
    "forecast": "foldwise.analyses.forecast.analysis:Forecast",
    "clusters": "foldwise.analyses.clusters.analysis:Clusters",
    "components": "foldwise.analyses.components.analysis:Components",
    "anomalies": "foldwise.analyses.anomalies.analysis:Anomalies",
    "rules": "foldwise.analyses.rules.analysis:Rules",
    "recommend": "foldwise.analyses.recommend.analysis:Recommend",
}


@cache
def analysis_names() -> tuple[str, ...]:
    """Return the name of every analysis, the built-in ones first."""
    return tuple(BUILT_IN | _installed())


@cache
def find_analysis(name: str) -> Analysis:
    """Return the analysis called `name`, or raise an `InputError` that offers the others.

    >>> find_analysis("supervised").command
    'train'
    """
    if name in BUILT_IN:
        found: type[Analysis] = pkgutil.resolve_name(BUILT_IN[name])
    elif path := _installed().get(name):
        try:
            found = pkgutil.resolve_name(path)
        except (ImportError, AttributeError) as error:
            advice = "Repair or uninstall the package that adds it."
            raise InputError(f'The analysis "{name}" cannot be loaded: {error}. {advice}') from None
    else:
        hint = suggest(name, analysis_names())
        raise InputError(f'There is no analysis "{name}". {hint}', "analysis")
    return found(name)


def defined_in(name: str, kind: type[T]) -> list[T]:
    """Return the top-level values of one type in a module, or in every module of a package."""
    modules = [import_module(name)]
    inner = pkgutil.walk_packages(getattr(modules[0], "__path__", []), f"{name}.")
    modules += [import_module(each.name) for each in inner]
    return [value for one in modules for value in vars(one).values() if isinstance(value, kind)]


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group="foldwise.analyses")}
