"""A run as a script of plain pandas and scikit-learn, which prints the same scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from foldwise.analyses.supervised.script.folds import Folds
from foldwise.analyses.supervised.script.rows import choose_rows, read_tables, split_rows
from foldwise.analyses.supervised.script.scores import Scorer
from foldwise.codegen.source import Source
from foldwise.engine.prediction.predictor import needs_floor
from foldwise.exports.data_files import DataFile
from foldwise.runs.store.run import StoredRun

_FLOOR = "def predict(X):\n    return model.predict(X).clip(min=0)\n"


@dataclass(frozen=True)
class Section:
    """Some statements under a title. A title is ours, and never holds the user's text."""

    title: str
    code: str


def script(run: StoredRun, origins: Sequence[DataFile]) -> str:
    """Return the text of the script."""
    imports, *rest = sections(run, origins)
    parts = [f'"""{summary(run)}"""', imports.code, *(f"# {s.title}\n{s.code}" for s in rest)]
    return "\n\n".join(parts) + "\n"


def summary(run: StoredRun) -> str:
    """Return a sentence that says what the code is."""
    versions = run.versions()
    return (
        f"The {run.header.model} model of foldwise run {run.id}.\n\n"
        f"It was trained with scikit-learn {versions['scikit-learn']} and pandas "
        f"{versions['pandas']}.\n"
    )


def sections(run: StoredRun, origins: Sequence[DataFile]) -> list[Section]:
    """Return the code in the order that it runs, the imports first."""
    problem, result, source = run.problem(), run.result(), Source()
    scorer = Scorer(source, problem, result, run.spec.threshold)
    folds = Folds(source, problem, result, scorer)
    pipeline = folds.models.definition
    floor = _FLOOR if needs_floor(problem) else ""
    body = [
        Section("Read the table.", read_tables(source, problem, origins)),
        Section("Choose the columns and rows.", choose_rows(source, problem, origins[0])),
        Section("Set the test rows aside.", split_rows(source, problem, len(origins) > 1)),
        Section("Every step that learns is in a pipeline, so each fold fits its own.", pipeline),
        Section("Say how predictions are scored.", scorer.function(of_model=not folds.by_hand)),
        Section("Score on folds of the training rows.", folds.scores()),
        Section("A model must beat guessing the commonest class, or the mean.", folds.baseline()),
        Section("Make the final model.", folds.final_fit()),
        Section("The target is never negative, so predictions of new rows stop at zero.", floor),
        Section("Repeat the search that chose the pipeline's values.", folds.search()),
    ]
    return [Section("Imports", source.imports()), *(each for each in body if each.code)]
