"""A run's held-out predictions beside their rows, for `export --as predictions`."""

import numpy as np
import pandas as pd

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.engine.fitting.pipelines import ModelOutput
from foldwise.engine.prediction.predictor import PREDICTION, class_columns
from foldwise.engine.predictions import Predictions
from foldwise.exports.table import whole_where_possible
from foldwise.runs.results.predicting import beside
from foldwise.runs.store.run import StoredRun


def held_out_rows(run: StoredRun) -> pd.DataFrame:
    """Return a row for each out-of-fold prediction, and for the test set's once it is open."""
    problem, parts = run.problem(), [predictions_of(run)]
    folds = [(parts[0].fold + 1).astype(str)]
    if run.result().test:
        parts.append(predictions_of(run, test=True))
        folds.append(np.full(len(parts[1]), "test"))
    joined = Predictions.join(parts)
    order = np.lexsort((joined.fold, joined.row))
    held = joined.take(order)
    found = {PREDICTION: held.predicted}
    if problem.classes:
        found = class_columns(problem, ModelOutput(held.predicted, held.probability), spelled=True)
    ours = pd.DataFrame({"row": held.row + 1, "fold": np.concatenate(folds)[order], **found})
    cells = problem.table.frame.iloc[held.row].reset_index(drop=True)
    return beside(pd.DataFrame({n: whole_where_possible(c) for n, c in cells.items()}), ours)[0]
