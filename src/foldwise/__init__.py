"""Classical machine learning on tables.

>>> import foldwise
>>> run = foldwise.train("iris", target="species", jobs=1)
>>> run.to_dict()["cv"]["metrics"]["accuracy"] > 0.9
True
>>> run.predict("iris")["prediction"][0]
'setosa'
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldwise.api import Comparison, Description, Run, auto, compare, describe, load, train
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
    "load",
    "train",
]


def __getattr__(name: str) -> object:
    # pandas and scikit-learn take seconds to import, and every command starts here.
    if name not in __all__:
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")
    home = "foldwise.errors" if name.endswith("Error") else "foldwise.api"
    return getattr(import_module(home), name)


def __dir__() -> list[str]:
    return __all__
