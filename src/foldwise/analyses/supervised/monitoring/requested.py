"""The `score` and `drift` functions that the commands and the Python API share."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from foldwise.analyses.supervised.monitoring.drift_view import drift_view
from foldwise.analyses.supervised.monitoring.drifting import Drift, drift_between, drift_from_run
from foldwise.analyses.supervised.monitoring.prediction_columns import score_given
from foldwise.analyses.supervised.monitoring.score_views import SUMMARY, draw
from foldwise.analyses.supervised.monitoring.scores import Scoring
from foldwise.analyses.supervised.monitoring.stored_models import score_runs
from foldwise.datasets.read import Source
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.options import OPTIONS, make_spec
from foldwise.errors import InputError
from foldwise.recipe.read import read_shaped
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.views.text import plain


class ScoreReport:
    """Scores on labelled rows. Printed, it is what `foldwise score` prints."""

    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise score --json` prints."""
        return self._scoring.to_dict()

    def view(self, name: str = SUMMARY, **choices: str) -> str:
        """Return one view of these rows as text, as `foldwise score --view` prints it."""
        return plain(draw(self._scoring, name, choices))

    def __repr__(self) -> str:
        return "\n".join((self.view(), *self._scoring.notes))


class DriftReport:
    """How rows have drifted. Printed, it is what `foldwise drift` prints."""

    def __init__(self, found: Drift) -> None:
        self._drift = found

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise drift --json` prints."""
        return self._drift.to_dict()

    def view(self, *columns: str) -> str:
        """Return the comparison as text, with charts of these columns."""
        return plain(drift_view(self._drift, columns))

    def __repr__(self) -> str:
        return self.view()


def score(
    source: Source,
    runs: Sequence[StoredRun],
    actual: str | None,
    predicted: str | Sequence[str] | None,
    options: Mapping[str, Any],
) -> Scoring:
    """Return the scores of stored runs, or else of the predictions in the source."""
    if runs and not (actual or predicted):
        check_options(options, ("where", "metric"), "with --run, which has its own")
        return score_runs(runs, source, make_spec(options))
    if runs or not (actual and predicted):
        raise InputError("Give either --run RUN, or both --actual COL and --predicted COL.")
    given = ("where", "metric", "task", "positive", "threshold", "weight")
    check_options(options, given, "to score")
    spec = replace(make_spec({**options, "features": predicted}), target=(actual,))
    return score_given(read_shaped(source, spec.reading, spec.recipe), spec)


def drift(before: Source | StoredRun, after: Source, options: Mapping[str, Any]) -> Drift:
    """Return how `after` differs from a run's training rows or another table.

    Text names a file if there is one, and otherwise a run.
    """
    check_options(options, ("features", "drop"), "to drift")
    if isinstance(before, str) and before not in (*SAMPLES, "-") and not os.path.lexists(before):
        is_word = set(before).isdisjoint("./:*")
        try:
            before = Store().find(before)
        except InputError as error:
            if is_word:
                raise InputError(f'There is no file "{before}". {error}') from None
    if isinstance(before, StoredRun):
        return drift_from_run(before, after, make_spec(options))
    return drift_between(before, after, make_spec(options))


def check_options(options: Mapping[str, Any], allowed: Sequence[str], where: str) -> None:
    """Refuse any option that is neither `allowed` nor for reading, as it would do nothing."""
    for name, value in options.items():
        option = OPTIONS.get(name)
        if value is not None and option and option.group != "Reading" and name not in allowed:
            raise InputError(f"{option.flag} cannot be given {where}.", name)
