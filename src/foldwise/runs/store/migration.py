"""Reading runs of format 1, which stored only the options that differed from its defaults.

All that is known of that format is in this package. A run's own files are left as they are.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from foldwise.engine.result import Result, Split
from foldwise.engine.spec import ByColumn, Preparation, Spec

if TYPE_CHECKING:
    from foldwise.runs.store.header import Header

_DEFAULTS = Spec(
    drop_duplicates=False,
    seed=42,
    test_size=0.2,
    stratify=True,
    cv="kfold",
    folds=5,
    repeats=3,
    nested=False,
    preparation=Preparation(
        impute=ByColumn(),
        missing_indicator=False,
        encode=ByColumn(),
        scale=ByColumn(),
        transform=ByColumn(),
        target_transform=None,
        resample=None,
        class_weight=False,
    ),
    search=None,
    trials=20,
    threshold=None,
)


def spec_of(options: dict[str, Any]) -> Spec:
    """Return the spec that a header's options stood for.

    >>> spec_of({"target": ["y"]}).shuffle, spec_of({"target": ["y"], "time": "day"}).shuffle
    (True, False)
    """
    from foldwise.engine.options import change

    spec = change(_DEFAULTS, options)
    return replace(spec, shuffle=not (spec.group or spec.time))


def split_of(header: Header) -> Split:
    """Return how the rows were split: never by a guess."""
    group, time = header.options.get("group"), header.options.get("time")
    reason = "set by --group" if group else "set by --time" if time else ""
    return Split(group=group, time=time, reason=reason)


def completed(result: Result, header: Header) -> Result:
    """Return a result with what format 1 did not write in it."""
    return replace(result, split=split_of(header))
