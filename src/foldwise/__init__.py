"""Classical machine learning on tables.

>>> import foldwise
>>> run = foldwise.train("iris", target="species", jobs=1)
>>> run.to_dict()["cv"]["metrics"]["accuracy"] > 0.9
True
>>> run.predict("iris")["prediction"][0]
'setosa'
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foldwise.api import (
        Comparison,
        Description,
        Run,
        auto,
        compare,
        describe,
        drift,
        load,
        save,
        score,
        train,
    )
    from foldwise.errors import FoldwiseError, InputError, RunError

__all__ = [
    "Comparison",
    "Description",
    "FoldwiseError",
    "InputError",
    "Run",
    "RunError",
    "auto",
    "compare",
    "describe",
    "drift",
    "load",
    "save",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    # pandas and scikit-learn take seconds to import, and every command starts here.
    if name in __all__:
        home = "foldwise.errors" if name.endswith("Error") else "foldwise.api"
        return getattr(import_module(home), name)
    # `from foldwise import engine` asks here too, before it imports the package.
    if name[:1].isalpha() and not find_spec(f"foldwise.{name}") and name in __dir__():
        return import_module("foldwise.api").analysis_function(name)
    raise AttributeError(f"module 'foldwise' has no attribute {name!r}")


def __dir__() -> list[str]:
    from foldwise.registry import SUPERVISED, analysis_names

    return [*__all__, *(name for name in analysis_names() if name != SUPERVISED)]
