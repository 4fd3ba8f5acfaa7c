"""Groups, times and copies, alone and together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.problem.splits import draws
from foldwise.engine.problem.splits.splitter import Splitter
from foldwise.engine.problem.target import encode_target
from foldwise.engine.result import Split
from foldwise.engine.spec import Task


def visits(*, panel, subjects=60, each=5, seed=0):
    """Subjects who are followed over the same days, or who arrive one after another."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(subjects), each)
    day = np.tile(np.arange(each) * (9 if panel else 2), subjects) + (0 if panel else who)
    frame = pd.DataFrame({"who": who, "day": day, "x": random.normal(size=len(who))})
    return frame.assign(y=random.integers(2, size=len(who))).sample(frac=1, random_state=seed)


def splitter_for(frame, split, options=(), **keywords):
    table, spec = read_table(frame), make_spec({"target": "y", **dict(options)})
    target = encode_target(table, spec, Task.BINARY, np.arange(len(frame)))
    return Splitter(table, spec, target, split, **keywords)


def every_split(splitter, count):
    """The division, then the sides of the test split, of each fold, and of a fold's own folds."""
    division = splitter.divide(np.arange(count))
    folds = splitter.validate(division.train).folds
    folds += splitter.validate(folds[-1].train).folds
    folds += splitter.with_folds(3).validate(division.train).folds
    return division, [(division.train, division.test), *((f.train, f.valid) for f in folds)]


@pytest.mark.parametrize("cv", ["kfold", "holdout"])
@pytest.mark.parametrize("panel", [False, True])
def test_group_and_time_together_score_new_groups_at_later_times(panel, cv):
    frame = visits(panel=panel, each=10).reset_index(drop=True)
    splitter = splitter_for(frame, Split(group="who", time="day"), {"cv": cv})
    division, sides = every_split(splitter, len(frame))
    for fitted, scored in sides:
        assert frame.day[fitted].max() < frame.day[scored].min()
        assert not set(frame.who[fitted]) & set(frame.who[scored])
    parts = (division.train, division.test, division.between)
    assert sorted(np.concatenate(parts)) == list(frame.index)
    assert len(division.train) > len(frame) / 2


def test_rows_on_neither_side_are_counted_and_a_panel_is_told_of_time_alone(problem_for):
    problem = problem_for(visits(panel=True), target="y", group="who", time="day")
    rows = problem.rows
    assert rows.train + rows.test + rows.left_out == len(problem.all_rows) == 300
    assert rows.left_out > 0
    assert any("--time alone" in alert.message for alert in problem.remarks)


@pytest.mark.parametrize(
    ("split", "cv"),
    [
        *((Split(), cv) for cv in ("kfold", "repeated", "holdout", "loo")),
        (Split(group="id"), "kfold"),
        (Split(time="id"), "kfold"),
    ],
)
def test_copies_stay_on_one_side_of_every_split(split, cv):
    originals = visits(panel=False, each=2)
    frame = pd.concat([originals, originals[:40], originals[:10]], ignore_index=True)
    frame["id"] = np.random.default_rng(0).permutation(len(frame)) // 2
    splitter = splitter_for(frame, replace(split, copies=True, keys=("id",)), {"cv": cv})
    for fitted, scored in every_split(splitter, len(frame))[1]:
        assert not set(frame.x[fitted]) & set(frame.x[scored])
        assert not split.group or not set(frame.id[fitted]) & set(frame.id[scored])


def test_rows_with_no_guessed_group_are_spread_over_the_folds():
    frame = visits(panel=False).reset_index(drop=True)
    frame["who"] = frame.who.mask(frame.index < 100)
    division, sides = every_split(splitter_for(frame, Split(group="who")), len(frame))
    assert len(division.train) + len(division.test) == len(frame)
    assert all(frame.who[scored].hasnans for _, scored in sides)


def test_rows_with_no_guessed_time_are_fitted_and_never_scored():
    frame = visits(panel=False).reset_index(drop=True)
    frame["day"] = frame.day.mask(frame.index < 9)
    for fitted, scored in every_split(splitter_for(frame, Split(time="day")), len(frame))[1]:
        assert frame.day[fitted].isna().sum() == 9
        assert not frame.day[scored].hasnans


def test_very_many_groups_are_not_dealt_one_by_one_and_still_stratified(monkeypatch):
    frame = pd.DataFrame({"who": np.arange(20_000) // 2, "y": np.arange(20_000) % 2000 == 0})
    monkeypatch.delattr(draws, "_assign_groups")
    folds = splitter_for(frame, Split(group="who")).validate(np.arange(len(frame))).folds
    assert [(len(fold.valid), frame.y[fold.valid].sum()) for fold in folds] == [(4000, 2)] * 5
    assert not set(frame.who[folds[0].train]) & set(frame.who[folds[0].valid])


def test_the_folds_of_earlier_runs_can_be_dealt_for_any_number_of_groups():
    frame = visits(panel=True, subjects=5001, each=1)
    splitter = splitter_for(frame, Split(group="who"), {"folds": 2}, most_dealt=np.inf)
    expected = StratifiedGroupKFold(2, shuffle=True, random_state=42).split(
        frame, frame.y, frame.who
    )
    assert splitter.validate(np.arange(5001)).folds[0].valid.tolist() == next(expected)[1].tolist()
