"""The Python functions, which `foldwise` itself offers under the same names."""

from foldwise.api.runs import Run, drift, load, score
from foldwise.api.tables import Description, describe, save
from foldwise.api.training import Comparison, analysis_function, auto, compare, train

__all__ = [
    "Comparison",
    "Description",
    "Run",
    "analysis_function",
    "auto",
    "compare",
    "describe",
    "drift",
    "load",
    "save",
    "score",
    "train",
]
