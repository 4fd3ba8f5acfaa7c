"""Predicting with a stored run: a whole source in chunks, or one row typed into a form.

The app imports this module for its values, so what is heavy is imported where it is used.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldwise.datasets.reading import ReadOptions
from foldwise.engine.prediction.inputs import Input, Novelty, OutOfRange, input_of
from foldwise.engine.spec import Task
from foldwise.runs.results.output import output_file, run_files
from foldwise.runs.store.run import StoredRun

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.supervised.seen_rows import SeenRows
    from foldwise.datasets.read import Chunk, Source
    from foldwise.engine.prediction.interval import Interval
    from foldwise.engine.prediction.predictor import Predictor
    from foldwise.engine.predictions import Array
    from foldwise.engine.problem.problem import Problem


@dataclass(frozen=True, kw_only=True)
class PredictionSummary:
    """What became of a source's rows. The counts are of cells, by feature."""

    rows: int
    unseen: dict[str, int]
    out_of_range: dict[str, int]
    new_gaps: dict[str, int]
    fitted: int
    sealed: int
    """Rows that the model was fitted to, and rows of the run's test set."""
    far_predictions: int
    """Rows whose predicted amount is far outside the target's range in training."""
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class RowPrediction:
    """The prediction for one row. An amount that cannot be computed is NaN."""

    prediction: str | float
    probabilities: dict[str, float]
    interval: tuple[float, float] | None
    coverage: float | None
    threshold: float | None
    """The one that the user chose, if any."""
    notes: tuple[str, ...]


class BatchPrediction:
    """One pass over a source, which gives a row out for each row in."""

    def __init__(self, run: StoredRun, source: Source, reading: ReadOptions) -> None:
        self._run = run
        self._source = source
        self._reading = reading
        self._novelty = Novelty(inputs(run))
        self._strays = _strays(run)
        self._seen = _seen_rows(run)
        self._rows = 0
        self._notes = dict.fromkeys(model_notes(run))

    def frames(self, *, spelled: bool = True) -> Iterator[pd.DataFrame]:
        """Yield the source's own columns and then ours, some rows at a time."""
        for chunk in self._chunks():
            yield self._joined(chunk.cells, self._predicted(chunk, spelled=spelled))

    def csv(self) -> Iterator[str]:
        """Yield the rows as CSV, in which no text runs as a formula."""
        from foldwise.runs.results.prediction_files import as_csv

        for number, rows in enumerate(self.frames()):
            yield as_csv(rows, header=number == 0, on_formula=self._note_formula)

    def _note_formula(self) -> None:
        self._note(
            "Text that a spreadsheet would run as a formula has an apostrophe before it. "
            "Write a .parquet file to keep it exactly."
        )

    def summary(self) -> PredictionSummary:
        """Return the account of the rows that have been yielded."""
        fitted, sealed = self._seen.counts()
        return PredictionSummary(
            rows=self._rows,
            unseen=dict(self._novelty.unseen),
            out_of_range=dict(self._novelty.out_of_range),
            new_gaps=dict(self._novelty.new_gaps),
            fitted=fitted,
            sealed=sealed,
            far_predictions=self._strays.count,
            notes=(
                *self._notes,
                *self._seen.notes(),
                *self._novelty.notes(),
                *self._strays.notes(),
            ),
        )

    @cached_property
    def _predictor(self) -> Predictor:
        predictor = _predictor_of(self._run)
        if predictor.interval:
            self._note(
                f"{predictor.interval.coverage:.0%} of actual values should lie between "
                "prediction_lower and prediction_upper, going by the out-of-fold errors."
            )
        return predictor

    def _predicted(self, chunk: Chunk, *, spelled: bool = True) -> pd.DataFrame:
        found = self._predictor.columns(chunk.frame, spelled=spelled)
        self._strays.add(found.iloc[:, 0])
        if self._predictor.has_floor and (found.iloc[:, 0] == 0).any():
            self._note("The target is never negative in training, so predictions stop at zero.")
        return found

    def _chunks(self) -> Iterator[Chunk]:
        from foldwise.datasets.read import read_like

        problem = self._run.problem()
        for chunk in read_like(
            self._source,
            {name: problem.table.columns[name] for name in problem.features},
            self._reading,
            all_columns=list(problem.table.columns),
            targets=problem.spec.target,
        ):
            self._rows += len(chunk.frame)
            self._novelty.add(chunk.frame)
            self._seen.add(chunk.frame[list(problem.features)])
            self._notes |= dict.fromkeys(note.message for note in chunk.notes if not note.routine)
            yield chunk

    def _joined(self, cells: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
        """Ours keep their names, so that `prediction` is never an earlier model's."""
        import pandas as pd

        renamed = {}
        for name in found.columns.intersection(list(cells.columns)):
            other = f"input_{name}"
            while other in cells.columns:
                other = f"input_{other}"
            renamed[name] = other
            self._note(f'The input has a column "{name}" of its own, which is now "{other}".')
        if found.iloc[:, 0].isna().any():
            self._note("Some rows have no prediction: the model's answer for them is not finite.")
        return pd.concat([cells.rename(columns=renamed), found], axis=1)

    def _note(self, text: str) -> None:
        self._notes[text] = None


def predict_file(
    run: StoredRun,
    source: str,
    output: Path,
    reading: ReadOptions | None = None,
    force: bool = False,
) -> PredictionSummary:
    """Write a source's rows and their predictions to `output`: Parquet by its name, or else CSV."""
    from foldwise.runs.results.prediction_files import is_parquet, write_parquet

    parquet = is_parquet(output)
    own = "/dev/stdin" if source == "-" else source
    with output_file(output, (own, *run_files(run)), force=force) as draft:
        batch = BatchPrediction(run, source, reading or ReadOptions())
        if parquet:
            write_parquet(batch.frames(), draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(batch.csv())
    return batch.summary()


def predict_values(run: StoredRun, cells: Mapping[str, str]) -> RowPrediction:
    """Return the answer for one row of typed text, in which a blank is a missing value."""
    from foldwise.datasets.read import read_row
    from foldwise.engine.prediction.predictor import LOWER, PREDICTION, PROBABILITY, UPPER

    predictor, problem = _predictor_of(run), run.problem()
    frame = read_row(cells, {name: problem.table.columns[name] for name in problem.features})
    columns = predictor.columns(frame)
    found: dict[Any, Any] = columns.to_dict("records")[0]
    novelty, strays = Novelty(inputs(run)), _strays(run)
    novelty.add(frame)
    strays.add(columns[PREDICTION])
    return RowPrediction(
        prediction=found[PREDICTION],
        probabilities={name: found[PROBABILITY + name] for name in problem.classes or ()},
        interval=(found[LOWER], found[UPPER]) if predictor.interval else None,
        coverage=predictor.interval.coverage if predictor.interval else None,
        threshold=run.result().threshold if run.spec.threshold else None,
        notes=tuple(filter(None, (*strays.notes(), *novelty.notes(), run.refit_reason()))),
    )


def inputs(run: StoredRun) -> dict[str, Input]:
    """Return what the run's model saw of each feature."""
    return _inputs(run, run.retrained)


def model_notes(run: StoredRun) -> tuple[str, ...]:
    """Return what the user should know of the model that predicts, before it is loaded."""
    result = run.result()
    notes = [run.refit_reason()]
    if run.retrained:
        by = " by this release" if run.from_another_release else ""
        notes.append(f"The model was retrained{by} on all rows, the test set included.")
    if run.spec.threshold:
        notes.append(f'A row is "{result.positive}" from a probability of {result.threshold:.4g}.')
    return tuple(filter(None, notes))


@lru_cache(maxsize=1)
def _inputs(run: StoredRun, retrained: bool) -> dict[str, Input]:
    problem = run.problem()
    rows = _fitted_rows(problem, retrained)
    return {name: input_of(problem.table, name, rows) for name in problem.features}


def _strays(run: StoredRun) -> OutOfRange:
    problem = run.problem()
    if problem.task is not Task.REGRESSION:
        return OutOfRange(None)
    return OutOfRange(
        input_of(problem.table, problem.spec.target[0], _fitted_rows(problem, run.retrained))
    )


def _seen_rows(run: StoredRun) -> SeenRows:
    from foldwise.analyses.supervised.seen_rows import SeenRows

    problem = run.problem()
    sealed = problem.test[:0] if run.retrained else problem.test
    return SeenRows(problem, _fitted_rows(problem, run.retrained), sealed)


def _fitted_rows(problem: Problem, retrained: bool) -> Array:

    return problem.to_fit(problem.all_rows) if retrained else problem.fitted


def _predictor_of(run: StoredRun) -> Predictor:
    from foldwise.engine.prediction.predictor import Predictor

    result = run.result()
    interval = _interval(run, result.cv.metrics["rmse"]) if result.task is Task.REGRESSION else None
    return Predictor(run.problem(), run.pipeline(), interval)


@lru_cache(maxsize=1)
def _interval(run: StoredRun, error: float | None) -> Interval:
    """`error` tells a resumed run's predictions from those of its earlier best."""
    from foldwise.engine.prediction.interval import Interval

    return Interval.of(run.predictions(), run.problem().X)
