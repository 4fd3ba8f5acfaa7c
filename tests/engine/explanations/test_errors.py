import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.engine.explanations.errors import by_group, cell, worst


def test_a_cell_lists_as_many_rows_as_the_matrix_counts(explained, mixed):
    frame = mixed("multiclass")
    run = explained(frame)
    for actual, counts in zip(run.result.classes, run.result.cv.confusion, strict=True):
        cells = [run.explain(cell, actual=actual, predicted=label) for label in run.result.classes]
        assert tuple(len(found.cases) for found in cells) == counts
        assert {frame.y[case.row - 1] for found in cells for case in found.cases} == {actual}


def test_the_worst_error_is_the_planted_one_and_is_listed_once(explained, mixed):
    frame = mixed("regression")
    frame.loc[17, "y"] = 5000
    found = explained(frame, test_size=0, cv="repeated").explain(worst)
    first, second, *_ = found.cases
    assert (first.row, first.actual, found.total) == (18, 5000, len(frame))
    assert first.measure == pytest.approx(5000 - first.predicted)
    assert second.row != 18
    assert first.cells[found.columns.index("w [kg]")] == frame["w [kg]"][17]


def test_rows_of_a_test_file_are_numbered_within_it(explained, mixed, tmp_path):
    test = mixed("regression", rows=20, seed=1)
    test.loc[4, "y"] = 5000
    test.to_csv(tmp_path / "test.csv", index=False)
    run = explained(mixed("regression"), test_file=tmp_path / "test.csv", test=True)
    assert run.explain(worst).cases[0].row == 5


def test_scores_by_level_agree_with_scikit_learn(explained, mixed):
    frame = mixed("binary")
    run = explained(frame)
    held = predictions_of(run.stored)
    levels = frame.prediction.fillna("(missing)").to_numpy()[held.row]
    groups = run.explain(by_group, column="prediction").groups
    assert {group.label for group in groups} == set(levels)
    for group in groups:
        part = held.take(levels == group.label)
        assert group.rows == len(part)
        assert group.metrics["accuracy"] == metrics.accuracy_score(part.actual, part.predicted)
        auc = metrics.roc_auc_score(part.actual, part.probability[:, 1])
        assert group.metrics["roc_auc"] == pytest.approx(auc)


def test_numbers_are_cut_into_bands_of_equally_many_rows(explained):
    x = np.arange(1.0, 101)
    frame = pd.DataFrame({"x": x, "y": x + np.random.default_rng(0).normal(0, 20, 100)})
    groups = explained(frame, features="x", test_size=0).explain(by_group, column="x").groups
    assert [(group.label, group.rows) for group in groups] == [
        (f"{start} to {start + 19}", 20) for start in range(1, 100, 20)
    ]
