"""A stored run in Python, and what can be done with it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from foldwise.analyses.supervised import changes, explaining
from foldwise.analyses.supervised.monitoring import requested
from foldwise.analyses.supervised.monitoring.appending import with_appended
from foldwise.analyses.supervised.monitoring.requested import DriftReport, ScoreReport
from foldwise.analyses.supervised.views.features.contributions import row_view
from foldwise.api.arguments import (
    FilePath,
    checked_source,
    label_text,
)
from foldwise.datasets.read import Source
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.options import change, make_spec
from foldwise.errors import InputError
from foldwise.exports import formats
from foldwise.exports.model import model_for_raw_rows
from foldwise.runs.jobs import control, requests
from foldwise.runs.results.selection import Columns, Selection
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.views.blocks import View
from foldwise.views.result_view import find_view
from foldwise.views.stored import run_context
from foldwise.views.text import plain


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

        >>> from foldwise import train
        >>> list(train("iris", target="species", jobs=1).predict("iris"))[-4:-2]
        ['prediction', 'probability_setosa']
        """
        stored = self._stored
        batch = stored.analysis.predict(stored, checked_source(data), _reading(reading))
        selection = Selection(columns=columns, top=top, reasons=reasons, label=label_text(of))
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

        >>> from foldwise import train
        >>> run = train("diabetes", target="progression", jobs=1)
        >>> sorted(run.explain(row=3).to_dict()["contributions"][0])
        ['contribution', 'feature', 'value']
        """
        stored = self._stored
        if row is None and isinstance(data, pd.DataFrame) and len(data) == 1:
            row = 1
        if row is None and data is None:
            summary = explaining.summarise(stored, label_text(of))
            return Explanation(summary.to_dict(), summary.view)
        if row is None or not hasattr(row, "__index__"):
            advice = "For all rows, use predict(data, reasons=3)."
            raise InputError(f"Give the row's number, such as row=1. {advice}", "row")
        if data is None:
            chosen = explaining.row_of_table(stored, int(row))
        else:
            options = _reading(reading)
            chosen = explaining.row_of_source(stored, checked_source(data), int(row), options)
        found = explaining.explain_row(stored, chosen, label_text(of))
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
        table, spec, test_table = with_appended(
            self._stored, [checked_source(each) for each in sources]
        )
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


def _reading(options: Mapping[str, Any]) -> ReadOptions:
    requested.check_options(options, (), "for new rows, which get the run's own")
    return make_spec(options).reading


def load(run: str = "last") -> Run:
    """Return a stored run by its id, a unique start of that, its name, or "last".

    >>> from foldwise import train
    >>> _ = train("iris", target="species", model="tree", name="first tree", jobs=1)
    >>> load("first tree").to_dict()["model"]
    'tree'
    """
    return Run(Store().find(run))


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
    return ScoreReport(requested.score(checked_source(data), runs, actual, predicted, options))


def drift(before: Run | Source, after: Source, **options: Any) -> DriftReport:
    """Return how `after` differs from a run's training rows, or from another table.

    >>> drift("churn", "churn-later").to_dict()["columns"][0]["name"]
    'tenure_months'
    """
    earlier = before._stored if isinstance(before, Run) else checked_source(before)
    return DriftReport(requested.drift(earlier, checked_source(after), options))
