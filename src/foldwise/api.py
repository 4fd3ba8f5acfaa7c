"""The Python API: the engine and the store that the app and the commands use."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import pandas as pd

from foldwise.analyses.comparison import comparing
from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.leaderboard import Leaderboard, Standings
from foldwise.analyses.comparison.view import leaderboard_view
from foldwise.analyses.supervised import changes, explaining
from foldwise.analyses.supervised.monitoring import requested
from foldwise.analyses.supervised.monitoring.appending import with_appended
from foldwise.analyses.supervised.monitoring.requested import DriftReport, ScoreReport
from foldwise.analyses.supervised.views.features.contributions import row_view
from foldwise.datasets.formats.frame import as_frame
from foldwise.datasets.read import Source
from foldwise.datasets.table import Table
from foldwise.engine.comparison_options import ONE_MODELS_OPTIONS, analysis_to_compare, read_models
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.models.own import described
from foldwise.engine.options import change, make_spec, read_spec_file, request
from foldwise.engine.profiling.profile import Profile, profile
from foldwise.engine.spec import Spec
from foldwise.errors import InputError, RunError
from foldwise.exports import formats
from foldwise.exports.model import model_for_raw_rows
from foldwise.exports.table import chosen_cells, save_table, writer_for
from foldwise.recipe.read import read_shaped
from foldwise.registry import SUPERVISED, find_analysis
from foldwise.runs.jobs import control, requests
from foldwise.runs.results.selection import Columns, Selection
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.views.blocks import View
from foldwise.views.explore import describe_view
from foldwise.views.result_view import find_view
from foldwise.views.stored import run_context
from foldwise.views.text import plain

FilePath: TypeAlias = str | os.PathLike[str]


class Description:
    """A table's profile and alerts. Printed, it is what `foldwise describe` prints."""

    def __init__(self, found: Profile) -> None:
        self._profile = found

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise describe --json` prints."""
        return self._profile.to_dict()

    def __repr__(self) -> str:
        return plain(describe_view(self._profile))


class Explanation:
    """Each feature's contribution to predictions. Printed, it is what `foldwise explain` prints."""

    def __init__(self, values: dict[str, Any], view: View) -> None:
        self._values, self._view = values, view

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise explain --json` prints."""
        return self._values

    def __repr__(self) -> str:
        return plain(self._view)


class Run:
    """A run in the store. Printed, it is the overview of its results."""

    def __init__(self, stored: StoredRun) -> None:
        self._stored = stored

    @property
    def id(self) -> str:
        """The run's id, for `load` and the commands."""
        return self._stored.id

    @property
    def pipeline(self) -> Any:
        """The fitted scikit-learn pipeline, which predicts what `predict` does."""
        stored = self._stored
        if reason := stored.analysis.refit_reason(stored):
            warnings.warn(reason, stacklevel=2)
        return model_for_raw_rows(stored)

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise show --json` prints."""
        return self._stored.document()

    def predict(
        self,
        data: Source,
        *,
        columns: Columns = (),
        top: int | None = None,
        reasons: int | None = None,
        of: object = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Return the columns of `data`, then `prediction`, then probabilities or an interval.

        A DataFrame keeps its index. What `foldwise predict` would note, such as levels that the
        model has not seen, is in the result's `attrs["notes"]`. `columns`, `top` and `reasons` are
        as in that command, and `of` is its `--class`.

        >>> list(train("iris", target="species", jobs=1).predict("iris"))[-4:-2]
        ['prediction', 'probability_setosa']
        """
        stored = self._stored
        batch = stored.analysis.predict(stored, _checked(data), make_spec(reading).reading)
        selection = Selection(columns=columns, top=top, reasons=reasons, label=_label(of))
        rows = pd.concat(batch.frames(selection, spelled=False))
        if isinstance(data, pd.DataFrame):
            rows.index = data.index[rows.index] if top else data.index
        summary = batch.summary()
        rows.attrs["notes"] = list(summary.notes)
        rows.attrs["alerts"] = msgspec.to_builtins(list(summary.alerts))
        return rows

    def explain(
        self,
        data: Source | None = None,
        row: int | None = None,
        *,
        of: object = None,
        **reading: Any,
    ) -> Explanation:
        """Return why row number `row` of `data` gets its prediction. Rows count from 1.

        Without `data`, the row is one of the run's own table. Without `row` too, many held-out rows
        are summarised. A DataFrame of one row needs no `row`. `of` names the class to explain.

        >>> run = train("diabetes", target="progression", jobs=1)
        >>> sorted(run.explain(row=3).to_dict()["contributions"][0])
        ['contribution', 'feature', 'value']
        """
        stored = self._stored
        if row is None and isinstance(data, pd.DataFrame) and len(data) == 1:
            row = 1
        if row is None and data is None:
            summary = explaining.summarise(stored, _label(of))
            return Explanation(summary.to_dict(), summary.view)
        if row is None or not hasattr(row, "__index__"):
            advice = "For all rows, use predict(data, reasons=3)."
            raise InputError(f"Give the row's number, such as row=1. {advice}", "row")
        if data is None:
            chosen = explaining.row_of_table(stored, int(row))
        else:
            options = make_spec(reading).reading
            chosen = explaining.row_of_source(stored, _checked(data), int(row), options)
        found = explaining.explain_row(stored, chosen, _label(of))
        return Explanation(found.to_dict(), row_view(found))

    def open_test(self) -> Run:
        """Score the sealed test set, which counts as a look at it, and return this run."""
        requests.open_test(self._stored)
        return self

    def save(self, names: Mapping[Any, str] | None = None, **choices: Any) -> Run:
        """Save a choice such as `k=4`, or clusters' `names` by number, and return this run."""
        named = {str(key): str(name) for key, name in (names or {}).items()}
        requests.revise(self._stored, {key: str(value) for key, value in choices.items()}, named)
        return self

    def retrain(self, append: Source | list[Source] | None = None, name: str | None = None) -> Run:
        """Fit the model on the test rows too, for predicting, and return this run.

        With rows to `append`, leave this run as it is, and return a new one that has them too.
        """
        if append is None:
            changes.retrain(self._stored)
            return self
        sources = append if isinstance(append, list | tuple) else [append]
        table, spec, test_table = with_appended(self._stored, [_checked(each) for each in sources])
        spec = change(spec, {"name": name})
        stored = control.run_here(Store(), table, spec, test_table)
        stored.result()  # raises if the run has no result
        return Run(stored)

    def score(self, data: Source, **options: Any) -> ScoreReport:
        """Return the model's scores on labelled rows, as `foldwise.score` does."""
        return score(data, run=self, **options)

    def drift(self, data: Source, **options: Any) -> DriftReport:
        """Return how `data` differs from the training rows, as `foldwise.drift` does."""
        return drift(self, data, **options)

    def view(self, name: str = "overview", *, against: Run | None = None, **choices: object) -> str:
        """Return one view of the results as text, as `foldwise show --view` prints it."""
        run = run_context(self._stored, against._stored if against else None)
        typed = {choice: str(value) for choice, value in choices.items()}
        return plain(find_view(name, run.result).draw(run, typed))

    def export(self, kind: str, path: FilePath, *, force: bool = False) -> Path:
        """Write the run as a script, notebook, model, report, spec or predictions; return the path.

        If the code needs a copy of the data, a warning says what the copy holds.
        """
        output = Path(path).expanduser()
        notes = formats.export(self._stored, kind, output, force)
        if notes and kind in ("script", "notebook"):
            warnings.warn(" ".join(notes), stacklevel=2)
        return output

    def __repr__(self) -> str:
        heading = f"Run {self.id}: {self._stored.state().status}"
        return f"{heading}\n{self.view()}" if self._stored.has_result else heading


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


def describe(
    data: Source | None = None, *, spec: FilePath | None = None, **options: Any
) -> Description:
    """Return the profile and alerts of a path, a sample's name or a DataFrame.

    >>> describe("iris").to_dict()["rows"]
    150
    """
    return Description(profile(*_shaped(data, spec, options)))


def save(
    data: Source | None = None,
    output: FilePath | None = None,
    *,
    sort: str | None = None,
    descending: bool = False,
    force: bool = False,
    spec: FilePath | None = None,
    **options: Any,
) -> Path:
    """Write a table as it is read, shaped and filtered, and return the path.

    The name's ending chooses CSV, Parquet or xlsx. The options are those of `foldwise save`.
    """
    if output is None:
        raise InputError("Give the file to write, such as clean.csv.", "output")
    path = Path(output).expanduser()
    writer_for(path)
    table, chosen = _shaped(data, spec, options)
    saved = save_table(table, chosen, path, *chosen_cells(table, chosen, sort, descending), force)
    if saved.notes:
        warnings.warn(" ".join(saved.notes), stacklevel=2)
    return path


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
    table, chosen, test_table = _read(analysis, data, test_file, spec, options)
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

    >>> list(compare("iris", target="species", models=["tree"], jobs=1).runs)
    ['tree', 'baseline']
    """
    for name in ONE_MODELS_OPTIONS:
        if options.get(name) is not None:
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
    table, chosen, test_table = _read(analysis, data, test_file, spec, options)
    if estimators:
        name, chosen = _with_estimator(chosen, estimators[0])
        names = (*names, name)
    lineup = comparer.line_up(comparer.problem_for(names, table, chosen, test_table), names)
    board = Standings(comparing.run_here(Store(), lineup, table, test_table)).read()
    if board.best is None:
        raise RunError(f"No model has a score. {board.rows[0].error or ''}".strip())
    return Comparison(board)


def auto(data: Source | None = None, **options: Any) -> Run:
    """Return the best blend of models that `budget` seconds allow. The rest is as for `train`."""
    return train(data, model=AUTO, **options)


def score(
    data: Source,
    run: Run | str | Iterable[Run | str] = (),
    *,
    actual: str | None = None,
    predicted: str | list[str] | None = None,
    **options: Any,
) -> ScoreReport:
    """Score one or more runs' models on labelled rows, or else the column `predicted`.

    The options are those of `foldwise score`.

    >>> rows = pd.DataFrame({"y": [3, -0.5, 2, 7], "guess": [2.5, 0, 2, 8.5]})
    >>> score(rows, actual="y", predicted="guess").to_dict()["scores"][0]["metrics"]["mse"]
    0.6875
    """
    given = [run] if isinstance(run, Run | str) else run
    runs = [(each if isinstance(each, Run) else load(each))._stored for each in given]
    return ScoreReport(requested.score(_checked(data), runs, actual, predicted, options))


def drift(before: Run | Source, after: Source, **options: Any) -> DriftReport:
    """Return how `after` differs from a run's training rows, or from another table.

    >>> drift("churn", "churn-later").to_dict()["columns"][0]["name"]
    'tenure_months'
    """
    earlier = before._stored if isinstance(before, Run) else _checked(before)
    return DriftReport(requested.drift(earlier, _checked(after), options))


def load(run: str = "last") -> Run:
    """Return a stored run by its id, a unique start of that, its name, or "last".

    >>> _ = train("iris", target="species", model="tree", name="first tree", jobs=1)
    >>> load("first tree").to_dict()["model"]
    'tree'
    """
    return Run(Store().find(run))


def _with_estimator(spec: Spec, estimator: Any) -> tuple[str, Spec]:
    """Return the model's name for a scikit-learn estimator, and the spec that carries it."""
    if spec.analysis != SUPERVISED:
        raise InputError(f"{spec.analysis} takes a model's name, not an estimator.", "model")
    name, made = described(estimator, spec.seed)
    return name, replace(spec, estimator=made)


def _read(
    analysis: str,
    data: Source | None,
    test_file: Source | None,
    spec: FilePath | None,
    options: dict[str, Any],
) -> tuple[Table, Spec, Table | None]:
    """Return the table, the spec and any test table."""
    if test_file is not None:
        options = {**options, "test_file": _path_of(test_file)}
    table, chosen = _shaped(data, spec, options, analysis)
    held_out = chosen.test_file if test_file is None else test_file
    if held_out is None:
        return table, chosen, None
    return table, chosen, read_shaped(held_out, chosen.reading, chosen.recipe, like=table)


def _shaped(
    data: Source | None, spec: FilePath | None, options: dict[str, Any], analysis: str | None = None
) -> tuple[Table, Spec]:
    """Return the table and the spec. A DataFrame to append or join gets a name in the spec."""
    frames: dict[str, pd.DataFrame] = {}

    def written(given: Any) -> str:
        if isinstance(given, tuple):
            other, keys = given
            return f"{written(other)}:{keys if isinstance(keys, str) else ','.join(keys)}"
        if hasattr(given, "__arrow_c_stream__"):
            frames[name := f"table{len(frames) + 2}"] = as_frame(given)
            return name
        return str(given)

    for name in ("append", "join"):
        if (given := options.get(name)) is not None:
            is_pair = isinstance(given, tuple) and len(given) == 2 and name == "join"
            is_one = not isinstance(given, list | tuple) or (is_pair and ":" not in str(given[1]))
            options = {**options, name: [written(each) for each in ([given] if is_one else given)]}
    source, chosen = _source_and_spec(data, spec, options, analysis)
    # A bare name is taken for a table of the main database, which these names are not.
    own = {file: one for file in chosen.recipe.files for one in frames if file.endswith(f"#{one}")}
    chosen = chosen.with_paths(lambda file: own.get(file) or file)
    return read_shaped(source, chosen.reading, chosen.recipe, frames=frames), chosen


def _source_and_spec(
    data: Source | None, spec: FilePath | None, options: dict[str, Any], analysis: str | None = None
) -> tuple[Source, Spec]:
    """Return where the table is, and the spec of the file, if any, changed by the options."""
    start = read_spec_file(Path(spec), analysis) if spec else make_spec({"analysis": analysis})
    chosen = request(start, options)
    if data is not None:
        return data, change(chosen, {"file": _path_of(data)})
    if chosen.file is None:
        raise InputError("Give the data: a path, a sample's name or a DataFrame.", "file")
    return chosen.file, chosen


def _label(given: object) -> str | None:
    return None if given is None else str(given)


def _checked(data: Source) -> Source:
    return data if isinstance(data, str | os.PathLike) else as_frame(data)


def _path_of(data: Source) -> str | None:
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None
