"""Why one row gets its prediction.

The app imports this module's dataclasses, so slow imports are inside the functions.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from foldwise.analyses.supervised.predicting import (
    RowPrediction,
    explainer_of,
    predict_row,
    seen_rows,
)
from foldwise.analyses.supervised.stored import is_retrained, predictions_of
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.prediction.inputs import spelled
from foldwise.errors import InputError
from foldwise.registry import SUPERVISED
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import count

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.datasets.read import Source
    from foldwise.engine.explanations.contributions import ContributionSummary
    from foldwise.engine.predictions import Array
    from foldwise.recipe.replay import Replay
    from foldwise.views.blocks import View


@dataclass(frozen=True, eq=False)
class SourceRow:
    """A row to explain."""

    inputs: pd.DataFrame
    """The source's columns that the features are made from."""
    features: pd.DataFrame
    number: int
    """Its number where it came from, counting from 1."""
    position: int | None = None
    """Its position in the run's table, if it is one of that table's rows."""
    notes: tuple[str, ...] = ()

    def cell(self, name: str) -> str:
        """Return one of the inputs as it would be typed, or nothing if it is missing."""
        return "".join(map(spelled, self.inputs[name].dropna()))


@dataclass(frozen=True, kw_only=True)
class Contribution:
    feature: str
    value: str | float | None
    contribution: float


@dataclass(frozen=True, kw_only=True)
class RowExplanation:
    """`base` and the contributions, largest first, add up to `prediction`."""

    run: str
    row: int
    target: str
    label: str | None
    """The class whose probability `prediction` is."""
    base: float
    prediction: float
    contributions: tuple[Contribution, ...]
    exact: bool
    held_out: bool
    """Whether a model that did not see this training row stands in for the final model."""
    outcome: RowPrediction
    notes: tuple[str, ...]
    """Notes on the method. Warnings about the row's values are in `outcome.notes`."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "row": self.row,
            "class": self.label,
            "predicted": self.outcome.prediction,
            "base": self.base,
            "prediction": self.prediction,
            "contributions": [dict(vars(each)) for each in self.contributions],
            "exact": self.exact,
            "held_out": self.held_out,
            "notes": [*self.outcome.notes, *self.notes],
        }


@dataclass(frozen=True)
class Summary:
    run: str
    label: str | None
    found: ContributionSummary
    view: View

    def to_dict(self) -> dict[str, Any]:
        found = self.found
        sizes = [{"feature": each.feature, "mean_absolute": each.size} for each in found.features]
        about = {"rows": found.rows, "base": found.base, "exact": found.exact}
        return {"run": self.run, "class": self.label, **about, "features": sizes}


def row_of_table(run: StoredRun, number: int) -> SourceRow:
    """Return a row of the run's own table."""
    replay, X = _replay(run), run.problem().X
    if not 1 <= number <= len(X):
        raise _no_row(number, f"{run.header.table_name} has {count(len(X), 'row')}")
    frames = (replay.source.frame[list(replay.columns)], X)
    inputs, features = (each.reindex([number - 1]).reset_index(drop=True) for each in frames)
    return SourceRow(inputs, features, number, number - 1)


def row_of_source(
    run: StoredRun, source: Source, number: int, reading: ReadOptions | None = None
) -> SourceRow:
    """Return a row of a file or a DataFrame, which may be the run's own table or a part of it."""
    from foldwise.datasets.names import fold

    replay, targets = _replay(run), run.problem().spec.target
    if number < 1:
        raise _no_row(number, "rows count from 1")
    seen, before = seen_rows(run), 0
    for chunk in replay.read_inputs(source, reading, targets):
        seen.add(replay.apply(chunk.frame))
        if number <= before + len(chunk.frame):
            row = _from_inputs(run, chunk.frame.iloc[[number - before - 1]], number)
            labelled = {*map(fold, targets)} <= {fold(str(name)) for name in chunk.cells}
            return replace(row, position=seen.position(row.features, number - 1, labelled=labelled))
        before += len(chunk.frame)
    raise _no_row(number, f"the data has {count(before, 'row')}")


def row_of_predictions(run: StoredRun, source: Source, number: int) -> SourceRow:
    """Return a row of a predicted file, to be explained by the final model."""
    return replace(row_of_source(run, source, number), position=None)


def row_of_frame(
    run: StoredRun, shaped: pd.DataFrame, source: pd.DataFrame, number: int
) -> SourceRow:
    """Return one row of a table that is open in the app, given after and before its steps."""
    from foldwise.analyses.supervised.seen_rows import row_hashes

    own = run.problem().X.iloc[number - 1 : number]
    if len(own) and row_hashes(own)[0] == row_hashes(shaped[own.columns])[0]:
        return row_of_table(run, number)
    return replace(row_of_source(run, source, 1), number=number)


def explain_typed(run: StoredRun, row: SourceRow, cells: Mapping[str, str]) -> RowExplanation:
    """Explain a row with some values replaced, using the model that explains the original."""
    from foldwise.datasets.read import read_row

    if cells:
        columns, inputs = _replay(run).columns, row.inputs.copy()
        for name, values in read_row(cells, {name: columns[name] for name in cells}).items():
            inputs[name] = values
        row = replace(_from_inputs(run, inputs, row.number), position=row.position)
    return explain_row(run, row)


def explain_row(run: StoredRun, row: SourceRow, label: str | None = None) -> RowExplanation:
    """Return the contributions to a row's value, or to its probability of the class `label`."""
    from foldwise.engine.contributions.explainer import class_position
    from foldwise.engine.contributions.reasons import plain_value
    from foldwise.engine.prediction.predictor import within_limits

    problem = run.problem()
    position, features = class_position(problem, label), within_limits(problem, row.features)
    model, fitted, note = _model_without(run, row.position)
    found = explainer_of(run, model, fitted).explain(features, position)
    base, prediction, values = float(found.base[0]), float(found.prediction[0]), found.values[0]
    if not math.isfinite(base + prediction + values.sum()):
        raise InputError("The model's prediction for this row is not finite.", "row")
    contributions = [
        Contribution(feature=name, value=plain_value(features[name].iloc[0]), contribution=value)
        for name, value in zip(problem.features, values.tolist(), strict=True)
    ]
    floor = "The target is never negative, so the contributions are scaled to stop at zero."
    return RowExplanation(
        run=run.id,
        row=row.number,
        target=", ".join(problem.spec.target),
        label=problem.classes[found.output[0]] if problem.classes else None,
        base=base,
        prediction=prediction,
        contributions=tuple(sorted(contributions, key=lambda each: -abs(each.contribution))),
        exact=found.exact,
        held_out=model is not None,
        outcome=predict_row(run, features, model, row.notes),
        notes=tuple(filter(None, (note, floor if found.floored[0] else ""))),
    )


def summarise(run: StoredRun, label: str | None = None) -> Summary:
    """Return what each feature contributes to many held-out rows."""
    from foldwise.engine.contributions.explainer import class_position
    from foldwise.engine.explanations.contributions import contributions
    from foldwise.views.result_view import find_view
    from foldwise.views.stored import run_context

    _check(run)
    context, classes = run_context(run), run.result().classes
    position = class_position(run.problem(), label)
    label = classes[position or 0] if classes else None
    view = find_view("contributions", context.result).draw(context, {"of": label} if label else {})
    return Summary(run.id, label, context.explain(contributions, label=label or ""), view)


def _check(run: StoredRun) -> None:
    if run.header.analysis != SUPERVISED:
        raise InputError(
            f"Run {run.id} is a run of {run.header.analysis}. Only supervised runs explain rows."
        )
    run.result()  # raises if the run has no result


def _replay(run: StoredRun) -> Replay:
    from foldwise.recipe.replay import Replay

    _check(run)
    return Replay(run.problem().table, run.problem().features)


def _from_inputs(run: StoredRun, inputs: pd.DataFrame, number: int) -> SourceRow:
    replay, inputs = _replay(run), inputs.reset_index(drop=True)
    features = replay.apply(inputs)
    return SourceRow(inputs, features, number, notes=tuple(n.message for n in replay.notes()))


def _model_without(run: StoredRun, position: int | None) -> tuple[Any, Array | None, str]:
    """Return a model that did not see a row, its rows and a note. None means the final model."""
    from foldwise.analyses.supervised.pipelines import held_out_model, pipeline_of
    from foldwise.engine.contributions.held_out import fit_without

    problem = run.problem()
    if position is not None and position in problem.fitted:
        fit = fit_without(problem, run.result(), predictions_of(run), position)
        which = "another model" if fit.fold is None else f"fold {fit.fold + 1}'s model"
        note = f"A training row, explained by {which}, which did not see it."
        return held_out_model(run, fit.candidate, fit.rows), problem.to_fit(fit.rows), note
    if position is not None and is_retrained(run) and position in problem.to_fit(problem.all_rows):
        note = "Explained by the model as it was before retraining, which did not see this row."
        return pipeline_of(run, all_rows=False), problem.fitted, note
    in_test = position is not None and position in problem.test
    return None, None, "A row of the test set." if in_test else ""


def _no_row(number: int, why: str) -> InputError:
    return InputError(f"There is no row {number:,}: {why}.", "row")
