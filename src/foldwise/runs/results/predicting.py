"""Predicting a whole source with a stored run, a chunk at a time.

The app imports this module for its values, so what is heavy is imported where it is used.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.datasets.reading import ReadOptions
from foldwise.engine.prediction.inputs import Input, Novelty, input_of
from foldwise.runs.results.output import output_file, run_files
from foldwise.runs.store.run import StoredRun

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.datasets.read import Chunk, Source


@dataclass(frozen=True, kw_only=True)
class PredictionSummary:
    """What became of a source's rows. The counts are of cells, by feature."""

    rows: int
    unseen: dict[str, int]
    out_of_range: dict[str, int]
    new_gaps: dict[str, int]
    fitted: int = 0
    sealed: int = 0
    """Rows that the model was fitted to, and rows of the run's test set."""
    far_predictions: int = 0
    """Rows whose predicted amount is far outside the target's range in training."""
    notes: tuple[str, ...]


class BatchPrediction:
    """One pass of `Analysis.apply` over a source, which gives a row out for each row in."""

    def __init__(self, run: StoredRun, source: Source, reading: ReadOptions) -> None:
        self._run = run
        self._source = source
        self._reading = reading
        self._novelty = Novelty(self._inputs())
        self._rows = 0
        self._notes: dict[str, None] = {}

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
        from foldwise.runs.results.prediction_files import FORMULA_NOTE

        self._note(FORMULA_NOTE)

    def summary(self) -> PredictionSummary:
        """Return the account of the rows that have been yielded."""
        return PredictionSummary(
            rows=self._rows,
            unseen=dict(self._novelty.unseen),
            out_of_range=dict(self._novelty.out_of_range),
            new_gaps=dict(self._novelty.new_gaps),
            notes=(*self._notes, *self._warnings()),
        )

    def _warnings(self) -> Iterable[str]:
        """Return the notes on how the rows differ from those that the model was fitted to."""
        return self._novelty.notes()

    def _inputs(self) -> dict[str, Input]:
        problem = self._run.problem()
        return {name: input_of(problem.table, name, problem.train) for name in problem.features}

    def _predicted(self, chunk: Chunk, *, spelled: bool) -> pd.DataFrame:
        return self._run.analysis.apply(self._run, chunk.frame).set_axis(chunk.frame.index)

    def _chunks(self) -> Iterator[Chunk]:
        from foldwise.recipe.replay import Replay

        problem = self._run.problem()
        replay = Replay(problem.table, problem.features)
        for chunk in replay.read(self._source, self._reading, problem.spec.target):
            self._rows += len(chunk.frame)
            self._novelty.add(chunk.frame)
            self._notes |= dict.fromkeys(note.message for note in chunk.notes if not note.routine)
            yield chunk
        self._notes |= dict.fromkeys(note.message for note in replay.notes())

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
        batch = run.analysis.predict(run, source, reading or ReadOptions())
        if parquet:
            write_parquet(batch.frames(), draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(batch.csv())
    return batch.summary()
