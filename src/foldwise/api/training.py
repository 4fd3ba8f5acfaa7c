"""Starting runs and comparisons from Python."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from foldwise.analyses.comparison import comparing
from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.leaderboard import Leaderboard, Standings
from foldwise.analyses.comparison.view import leaderboard_view
from foldwise.api.arguments import (
    FilePath,
    tables_and_spec,
)
from foldwise.api.runs import Run
from foldwise.datasets.read import Source
from foldwise.engine.comparison_options import ONE_MODELS_OPTIONS, analysis_to_compare, read_models
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.models.own import described
from foldwise.engine.options import change, read_spec_file
from foldwise.engine.search.race import RACE
from foldwise.engine.spec import Spec
from foldwise.errors import InputError, RunError
from foldwise.registry import SUPERVISED, find_analysis
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.text import plain


class Comparison:
    """Models ranked on the same folds. Printed, it is the leaderboard."""

    def __init__(self, board: Leaderboard) -> None:
        self._board = board

    @property
    def runs(self) -> dict[str, Run]:
        """The runs that have a score, by model, best first."""
        scored = (row for row in self._board.rows if row.mean is not None)
        return {row.model: Run(Store().run(row.run)) for row in scored if row.run}

    @property
    def best(self) -> Run:
        """The run with the best mean over the folds."""
        return next(iter(self.runs.values()))

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise compare --json` prints."""
        return self._board.to_dict()

    def __repr__(self) -> str:
        return plain(leaderboard_view(self._board))


def train(
    data: Source | None = None,
    *,
    test: bool = False,
    test_file: Source | None = None,
    spec: FilePath | None = None,
    **options: Any,
) -> Run:
    """Train a model and return its run. The options are those of `foldwise train`.

    `model` may also be a scikit-learn estimator.
    Bad input raises an `InputError`, and a run that gives no model a `RunError`.

    >>> run = train("diabetes", target="progression", model="ridge", grid={"alpha": [1, 10]})
    >>> [trial["params"] for trial in run.to_dict()["search"]]
    [{'alpha': 1}, {'alpha': 10}]
    """
    return _run(SUPERVISED, data, test=test, test_file=test_file, spec=spec, **options)


def analysis_function(name: str) -> Callable[..., Run]:
    """Return the function that `foldwise` has for an analysis, under the analysis's name."""

    def run(data: Source | None = None, **options: Any) -> Run:
        return _run(name, data, **options)

    run.__name__ = run.__qualname__ = name
    run.__doc__ = f"{find_analysis(name).help}\n\nThe options are those of `foldwise {name}`."
    return run


def _run(
    analysis: str,
    /,
    data: Source | None,
    *,
    test: bool = False,
    test_file: Source | None = None,
    spec: FilePath | None = None,
    **options: Any,
) -> Run:
    since = time.monotonic()
    estimator = None if isinstance(options.get("model"), str) else options.pop("model", None)
    table, chosen, test_table = tables_and_spec(analysis, data, test_file, spec, options)
    if estimator is not None:
        name, chosen = _with_estimator(chosen, estimator)
        chosen = change(chosen, {"model": name})
    stored = control.run_here(Store(), table, chosen, test_table, open_test=test, since=since)
    stored.result()  # raises if the run has no result
    return Run(stored)


def compare(
    data: Source | None = None,
    *,
    models: str | Iterable[Any] | None = None,
    analysis: str | None = None,
    test_file: Source | None = None,
    spec: FilePath | None = None,
    **options: Any,
) -> Comparison:
    """Rank `models`, or all that suit the table. The options are those of `foldwise compare`.

    With `search="race"`, poor models are eliminated after a fold or two.

    >>> list(compare("iris", target="species", models=["tree"], jobs=1).runs)
    ['tree', 'baseline']
    """
    for name in ONE_MODELS_OPTIONS:
        if options.get(name) is not None and (name, options[name]) != ("search", RACE):
            advice = "Name the models with `models`, or use `train`."
            raise InputError(f'"{name}" is an option of one model\'s run. {advice}', name)
    given_models = [models] if isinstance(models, str) else list(models or ())
    estimators = [each for each in given_models if not isinstance(each, str)]
    if len(estimators) > 1:
        raise InputError("A comparison takes one estimator of your own, beside names.", "models")
    models = [each for each in given_models if isinstance(each, str)]
    if analysis is None:
        given = [name for name, value in options.items() if value is not None]
        analysis = (
            read_spec_file(Path(spec)).analysis if spec else analysis_to_compare(given, models)
        )
    comparer, names = comparer_of(analysis), read_models(models, analysis)
    table, chosen, test_table = tables_and_spec(analysis, data, test_file, spec, options)
    if estimators:
        name, chosen = _with_estimator(chosen, estimators[0])
        names = (*names, name)
    lineup = comparer.line_up(comparer.problem_for(names, table, chosen, test_table), names)
    lineup = replace(lineup, race=chosen.search == RACE)
    board = Standings(comparing.run_here(Store(), lineup, table, test_table)).read()
    if board.best is None:
        raise RunError(f"No model has a score. {board.rows[0].error or ''}".strip())
    return Comparison(board)


def auto(data: Source | None = None, **options: Any) -> Run:
    """Return the best blend of models that `budget` seconds allow. The rest is as for `train`."""
    return train(data, model=AUTO, **options)


def _with_estimator(spec: Spec, estimator: Any) -> tuple[str, Spec]:
    """Return the model's name for a scikit-learn estimator, and the spec that carries it."""
    if spec.analysis != SUPERVISED:
        raise InputError(f"{spec.analysis} takes a model's name, not an estimator.", "model")
    name, made = described(estimator, spec.seed)
    return name, replace(spec, estimator=made)
