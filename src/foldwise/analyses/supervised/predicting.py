"""Predicting a target: for a whole source, or for one row typed into a form.

The app imports this module's dataclasses, so slow imports are inside the functions.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from foldwise.analyses.supervised.stored import is_retrained, predictions_of, refit_reason
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.prediction.inputs import Input, Novelty, OutOfRange, input_of
from foldwise.engine.spec import Task
from foldwise.runs.results.predicting import BatchPrediction, PredictionSummary
from foldwise.runs.results.selection import Selection
from foldwise.runs.store.run import StoredRun

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.supervised.seen_rows import SeenRows
    from foldwise.datasets.read import Chunk, Source
    from foldwise.engine.contributions.explainer import Explainer
    from foldwise.engine.prediction.interval import Interval
    from foldwise.engine.prediction.predictor import Predictor
    from foldwise.engine.predictions import Array
    from foldwise.engine.problem.problem import Problem


@dataclass(frozen=True, kw_only=True)
class RowPrediction:
    """The prediction for one row. A number that cannot be computed is NaN."""

    prediction: str | float
    probabilities: dict[str, float]
    interval: tuple[float, float] | None
    coverage: float | None
    threshold: float | None
    """The threshold that the user chose, if any."""
    notes: tuple[str, ...]


class TargetPrediction(BatchPrediction):
    """Adds probabilities or an interval, and notes the rows that the run has already seen."""

    def __init__(self, run: StoredRun, source: Source, reading: ReadOptions) -> None:
        super().__init__(run, source, reading)
        self._far = _far_predictions(run)
        self._seen = seen_rows(run)
        self._notes = dict.fromkeys(model_notes(run))

    def summary(self) -> PredictionSummary:
        fitted, sealed = self._seen.counts()
        far = self._far.count
        return replace(super().summary(), fitted=fitted, sealed=sealed, far_predictions=far)

    def _warnings(self) -> Iterable[str]:
        novelty, notes = self._novelty, (super()._warnings(), self._seen.notes())
        cells = (novelty.unseen + novelty.out_of_range + novelty.new_gaps).total()
        first, second = notes[::-1] if self._seen.counts()[0] > cells else notes
        return (*self._far.notes(), *first, *second)

    def _inputs(self) -> dict[str, Input]:
        return _inputs(self._run, is_retrained(self._run))

    @cached_property
    def _predictor(self) -> Predictor:
        predictor = _predictor_of(self._run)
        if predictor.interval:
            self._note(
                f"{predictor.interval.coverage:.0%} of actual values should lie between "
                "prediction_lower and prediction_upper, going by the out-of-fold errors."
            )
        return predictor

    def _predicted(self, chunk: Chunk, *, spelled: bool) -> pd.DataFrame:
        self._seen.add(chunk.frame[list(self._run.problem().features)])
        found = self._predictor.columns(chunk.frame, spelled=spelled)
        self._far.add(found.iloc[:, 0])
        if self._predictor.has_floor and (found.iloc[:, 0] == 0).any():
            self._note("The target is never negative in training, so predictions stop at zero.")
        return found

    def _check(self, selection: Selection) -> None:
        if selection.label is not None:
            from foldwise.engine.contributions.explainer import class_position

            class_position(self._run.problem(), selection.label)

    def _priority(self, found: pd.DataFrame, label: str | None) -> Array:
        from foldwise.engine.prediction.predictor import PREDICTION, PROBABILITY

        result = self._run.result()
        one = label or result.positive
        names = [PROBABILITY + name for name in ([one] if one else result.classes or ())]
        by = "the probability of their likeliest class" if names[1:] else (names or [PREDICTION])[0]
        self._note(f"The top rows are those highest in {by}.")
        return found[names or [PREDICTION]].max(axis=1).to_numpy()

    def _reasons(self, frame: pd.DataFrame, count: int, label: str | None) -> pd.DataFrame:
        from foldwise.engine.contributions.explainer import class_position
        from foldwise.engine.contributions.reasons import main_reasons
        from foldwise.engine.prediction.predictor import within_limits

        problem = self._run.problem()
        frame = within_limits(problem, frame[list(problem.features)])
        position = class_position(problem, label)
        found = explainer_of(self._run).explain(frame, position)
        what = "the prediction"
        if problem.classes:
            one = "the likeliest class" if position is None else f'"{problem.classes[position]}"'
            what = f"the probability of {one}"
        self._note(f"Each reason says how far a value moves {what} from its average.")
        if found.coarse:
            self._note(
                "With so many rows the reasons are rough estimates, and close ones may swap "
                "places. Use --top, or foldwise explain, for finer ones."
            )
        return main_reasons(frame, found, count, digits=2 if problem.classes else 3)


def predict_values(run: StoredRun, cells: Mapping[str, str]) -> RowPrediction:
    """Return the prediction for one row of typed text, in which a blank is a missing value."""
    from foldwise.recipe.replay import Replay

    replay = Replay(run.problem().table, run.problem().features)
    frame = replay.read_row(cells)
    return predict_row(run, frame, notes=[note.message for note in replay.notes()])


def predict_row(
    run: StoredRun, frame: pd.DataFrame, model: Any = None, notes: Iterable[str] = ()
) -> RowPrediction:
    """Return the prediction for one row of features, by default that of the final model."""
    from foldwise.engine.prediction.predictor import LOWER, PREDICTION, PROBABILITY, UPPER

    predictor, problem = _predictor_of(run, model), run.problem()
    columns = predictor.columns(frame)
    found: dict[Any, Any] = columns.to_dict("records")[0]
    novelty, far = Novelty(_inputs(run, is_retrained(run))), _far_predictions(run)
    novelty.add(frame)
    far.add(columns[PREDICTION])
    notes = (*far.notes(), *notes, *novelty.notes())
    return RowPrediction(
        prediction=found[PREDICTION],
        probabilities={name: found[PROBABILITY + name] for name in problem.classes or ()},
        interval=(found[LOWER], found[UPPER]) if predictor.interval else None,
        coverage=predictor.interval.coverage if predictor.interval else None,
        threshold=run.result().threshold if run.spec.threshold else None,
        notes=tuple(filter(None, (*notes, refit_reason(run)))),
    )


def inputs(run: StoredRun) -> dict[str, Input]:
    """Return the training range or levels of each raw column that a new row needs."""
    from foldwise.recipe.replay import Replay

    problem, retrained = run.problem(), is_retrained(run)
    replay, rows = Replay(problem.table, problem.features), _fitted_rows(problem, retrained)
    if not replay.steps:
        return _inputs(run, retrained)
    return {
        # A replaced column is not kept for the rows of a test file.
        name: input_of(replay.source, name, rows[rows < problem.own_rows])
        for name in replay.columns
    }


def model_notes(run: StoredRun) -> tuple[str, ...]:
    """Return what the user should know of the model that predicts, before it is loaded."""
    result = run.result()
    notes = [refit_reason(run)]
    if is_retrained(run):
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


def _far_predictions(run: StoredRun) -> OutOfRange:
    problem = run.problem()
    if problem.task is not Task.REGRESSION:
        return OutOfRange(None)
    return OutOfRange(
        input_of(problem.table, problem.spec.target[0], _fitted_rows(problem, is_retrained(run)))
    )


def seen_rows(run: StoredRun) -> SeenRows:
    from foldwise.analyses.supervised.seen_rows import SeenRows

    problem = run.problem()
    sealed = problem.test[:0] if is_retrained(run) else problem.test
    return SeenRows(problem, _fitted_rows(problem, is_retrained(run)), sealed)


def _fitted_rows(problem: Problem, retrained: bool) -> Array:
    return problem.to_fit(problem.all_rows) if retrained else problem.fitted


def explainer_of(run: StoredRun, model: Any = None, fitted: Array | None = None) -> Explainer:
    """Return the explainer of the final model, or of another one and its rows."""
    from foldwise.engine.contributions.explainer import Explainer
    from foldwise.engine.fitting.pipelines import without_threshold

    problem, model = run.problem(), without_threshold(run.model() if model is None else model)
    if run.cache.get("explainer", [None])[0] is not model:
        fitted = _fitted_rows(problem, is_retrained(run)) if fitted is None else fitted
        run.cache["explainer"] = (model, Explainer(problem, model, fitted))
    explainer: Explainer = run.cache["explainer"][1]
    return explainer


def _predictor_of(run: StoredRun, model: Any = None) -> Predictor:
    from foldwise.engine.prediction.predictor import Predictor

    result = run.result()
    interval = _interval(run, result.cv.metrics["rmse"]) if result.task is Task.REGRESSION else None
    return Predictor(run.problem(), run.model() if model is None else model, interval)


@lru_cache(maxsize=1)
def _interval(run: StoredRun, error: float | None) -> Interval:
    """Return the prediction interval. `error` is a cache key: it changes if the run resumes."""
    from foldwise.engine.prediction.interval import Interval

    return Interval.of(predictions_of(run), run.problem().X)
