"""Predicting a whole source with a stored run, a chunk at a time.

The app imports this module's dataclasses, so slow imports are inside the functions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldwise.datasets.reading import ReadOptions
from foldwise.engine.alert import Alert
from foldwise.engine.prediction.inputs import Input, Novelty, input_of
from foldwise.errors import InputError
from foldwise.runs.results.output import output_file, run_files
from foldwise.runs.results.selection import REASON, Selection
from foldwise.runs.store.run import StoredRun

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.datasets.read import Chunk, Source
    from foldwise.engine.predictions import Array

MOST_LISTED_CELLS = 20_000_000


@dataclass(frozen=True, kw_only=True)
class PredictionSummary:
    """Counts and notes from predicting a source. The dicts count cells, by feature."""

    rows: int
    written: int
    unseen: dict[str, int]
    out_of_range: dict[str, int]
    new_gaps: dict[str, int]
    fitted: int = 0
    sealed: int = 0
    """Rows that the model was fitted to, and rows of the run's test set."""
    far_predictions: int = 0
    """Rows whose predicted value is far outside the target's range in training."""
    alerts: tuple[Alert, ...] = ()
    """The drift alert, if there is one. Its message is among the notes too."""
    notes: tuple[str, ...]
    """The gravest first."""
    warnings: int
    """How many of the notes put the predictions in doubt."""


@dataclass(frozen=True, eq=False)
class _Batch:
    """Some rows, indexed by their positions in the source."""

    cells: pd.DataFrame
    features: pd.DataFrame
    found: pd.DataFrame
    priority: pd.Series[float]

    def at(self, places: Any) -> _Batch:
        return _Batch(*(part.loc[places] for part in vars(self).values()))


class BatchPrediction:
    """One pass of `Analysis.apply` over a source, which gives a row out for each row in."""

    def __init__(self, run: StoredRun, source: Source, reading: ReadOptions) -> None:
        from foldwise.engine.drift.columns import RowSample

        self._sample = RowSample()
        self._run = run
        self._source = source
        self._reading = reading
        self._novelty = Novelty(self._inputs())
        self.added = 0
        """How many columns were added, once some rows have been yielded."""
        self._rows = self._written = self._unpredicted = 0
        self._notes = dict.fromkeys(filter(None, [run.analysis.refit_reason(run)]))

    def frames(
        self, selection: Selection | None = None, *, spelled: bool = True
    ) -> Iterator[pd.DataFrame]:
        """Yield the source's own columns and then ours, some rows at a time.

        The index holds each row's position in the source.
        """
        selection = selection or Selection()
        self._check(selection)
        batches = self._batches(selection, spelled=spelled)
        if selection.top or selection.rows is not None:
            batches = _gathered(batches, selection)
        for batch in batches:
            found, reasons = batch.found, []
            if selection.reasons:
                words = self._reasons(batch.features, selection.reasons, selection.label)
                reasons = [f"{REASON}{place + 1}" for place in range(selection.reasons)]
                found = found.join(words.set_axis(reasons, axis=1))
            self._written, self.added = self._written + len(found), found.shape[1]
            yield selection.picked(self._joined(batch.cells, found), reasons)

    def csv(self, selection: Selection | None = None) -> Iterator[str]:
        """Yield the rows as CSV, in which no text runs as a formula."""
        from foldwise.runs.results.prediction_files import csv_parts

        return csv_parts(self.frames(selection), self._note_formula)

    def _batches(self, selection: Selection, *, spelled: bool) -> Iterator[_Batch]:
        import pandas as pd

        for chunk in self._chunks():
            found = self._predicted(chunk, spelled=spelled)
            self._unpredicted += int(found.iloc[:, 0].isna().sum())
            places = pd.RangeIndex(self._rows - len(found), self._rows)
            cells, features = chunk.cells.set_axis(places), chunk.frame.set_axis(places)
            priority = self._priority(found, selection.label) if selection.top else 0.0
            yield _Batch(cells, features, found.set_axis(places), pd.Series(priority, index=places))

    def _check(self, selection: Selection) -> None:
        """Refuse what this kind of run cannot give, before any row is read."""
        for flag, given in (("reasons", selection.reasons), ("class", selection.label)):
            if given is not None:
                kind = self._run.header.analysis
                raise InputError(f"--{flag} needs a supervised run, and this is {kind}.", flag)

    def _priority(self, found: pd.DataFrame, label: str | None) -> Array:
        """Return the scores that --top ranks by."""
        if (scores := found.select_dtypes("float")).empty:
            raise InputError("These predictions have no score to rank by. Leave out --top.", "top")
        self._note(f"The top rows are those highest in {scores.columns[0]}.")
        return scores.iloc[:, 0].to_numpy()

    def _reasons(self, frame: pd.DataFrame, count: int, label: str | None) -> pd.DataFrame:
        raise NotImplementedError

    def _note_formula(self) -> None:
        from foldwise.runs.results.prediction_files import FORMULA_NOTE

        self._note(FORMULA_NOTE)

    def summary(self) -> PredictionSummary:
        """Return the counts and notes for the rows that have been yielded."""
        unpredicted = "Some rows have no prediction: the model's output for them is not finite."
        alerts = self._drift()
        warnings = (
            *([unpredicted] if self._unpredicted else []),
            *(f"{alert.message} `foldwise drift` shows more." for alert in alerts),
            *self._warnings(),
        )
        return PredictionSummary(
            rows=self._rows,
            written=self._written,
            unseen=dict(self._novelty.unseen),
            out_of_range=dict(self._novelty.out_of_range),
            new_gaps=dict(self._novelty.new_gaps),
            alerts=alerts,
            notes=(*warnings, *self._notes),
            warnings=len(warnings),
        )

    def _drift(self) -> tuple[Alert, ...]:
        from foldwise.engine.drift.columns import drift_alerts

        problem = self._run.problem()
        return tuple(drift_alerts(problem.table, problem.train, self._sample.frame, problem.time))

    def _warnings(self) -> Iterable[str]:
        """Return the notes on how the rows differ from those that the model was fitted to."""
        return self._novelty.notes()

    def _columns(self) -> tuple[str, ...]:
        """Return the columns that new rows must have."""
        return tuple(self._run.problem().features)

    def _inputs(self) -> dict[str, Input]:
        problem = self._run.problem()
        return {name: input_of(problem.table, name, problem.train) for name in problem.features}

    def _predicted(self, chunk: Chunk, *, spelled: bool) -> pd.DataFrame:
        return self._run.analysis.apply(self._run, chunk.frame).set_axis(chunk.frame.index)

    def _chunks(self) -> Iterator[Chunk]:
        from foldwise.recipe.replay import Replay

        problem = self._run.problem()
        replay = Replay(problem.table, self._columns())
        for chunk in replay.read(self._source, self._reading, problem.spec.target):
            self._rows += len(chunk.frame)
            self._novelty.add(chunk.frame)
            self._sample.add(chunk.frame)
            self._notes |= dict.fromkeys(note.message for note in chunk.notes if not note.routine)
            yield chunk
        self._notes |= dict.fromkeys(note.message for note in replay.notes())

    def _joined(self, cells: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
        joined, renamed = beside(cells, found)
        for name, other in renamed.items():
            self._note(f'The input has a column "{name}" of its own, which is now "{other}".')
        return joined

    def _note(self, text: str) -> None:
        self._notes[text] = None


def beside(cells: pd.DataFrame, found: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return a source's columns and then ours, and the new names of those that clashed.

    Ours keep their names, so that `prediction` is never an earlier model's.
    """
    import pandas as pd

    renamed = {}
    for name in found.columns.intersection(list(cells.columns)):
        other = f"input_{name}"
        while other in cells.columns:
            other = f"input_{other}"
        renamed[name] = other
    return pd.concat([cells.rename(columns=renamed), found], axis=1), renamed


def _gathered(batches: Iterable[_Batch], selection: Selection) -> Iterator[_Batch]:
    """Yield the selected rows as one batch. No more than those and one chunk are ever held."""
    import pandas as pd

    kept: list[_Batch] = []

    def joined() -> _Batch:
        parts = zip(*(vars(each).values() for each in kept), strict=True)
        return _Batch(*map(pd.concat, parts))

    for batch in batches:
        wanted = selection.rows
        kept.append(batch if wanted is None else batch.at(batch.found.index.isin(wanted)))
        if selection.top:
            whole = joined()
            ranked = whole.priority.sort_values(ascending=False, kind="stable")
            kept = [whole.at(ranked.index[: selection.top])]
    yield joined() if selection.top else joined().at(selection.rows)


def predict_whole(
    run: StoredRun, source: str
) -> tuple[pd.DataFrame, pd.DataFrame, PredictionSummary] | None:
    """Return a source's own columns and ours, or None if they are too many for the app to hold."""
    import pandas as pd

    batch, frames = run.analysis.predict(run, source, ReadOptions()), []
    for frame in batch.frames():
        frames.append(frame)
        if sum(each.size for each in frames) > MOST_LISTED_CELLS:
            return None
    rows = pd.concat(frames)
    return rows.iloc[:, : -batch.added], rows.iloc[:, -batch.added :], batch.summary()


def predict_file(
    run: StoredRun,
    source: str,
    output: Path,
    reading: ReadOptions | None = None,
    force: bool = False,
    selection: Selection | None = None,
) -> PredictionSummary:
    """Write a source's rows and predictions to `output`: Parquet or xlsx by its name, else CSV."""
    from foldwise.runs.results.prediction_files import write_rows

    own = "/dev/stdin" if source == "-" else source
    with output_file(output, (own, *run_files(run)), force=force) as draft:
        batch = run.analysis.predict(run, source, reading or ReadOptions())
        notes = write_rows(batch.frames(selection), draft, output.suffix)
    summary = batch.summary()
    return replace(summary, notes=(*summary.notes, *notes))
