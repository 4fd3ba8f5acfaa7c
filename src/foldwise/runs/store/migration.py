"""Reading runs of format 1, which stored only the options that differed from its defaults.

Those runs are all supervised, and `analyses.supervised.recovery` restores their rows and folds.
A run's own files are left as they are.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from foldwise.engine.spec import ByColumn, Preparation, Spec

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
