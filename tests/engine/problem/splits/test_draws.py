"""scikit-learn's splitters are the oracle: the same rows, in the same order."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from foldwise.codegen.call import build, call
from foldwise.engine.problem.splits.draws import draw, hold_out

SEEDS = st.integers(0, 2**32 - 1)
SHARES = st.sampled_from([0.1, 0.2, 0.25, 1 / 3, 0.5, 0.9])
FOLDS = {"n_splits": st.integers(2, 10)}
SHUFFLED = {**FOLDS, "shuffle": st.just(True), "random_state": SEEDS}
REPEATED = {**FOLDS, "n_repeats": st.integers(1, 3), "random_state": SEEDS}
ONCE = {"n_splits": st.just(1), "test_size": SHARES, "random_state": SEEDS}
SPLITTERS = {
    **dict.fromkeys(("KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold"), SHUFFLED),
    **dict.fromkeys(("RepeatedKFold", "RepeatedStratifiedKFold"), REPEATED),
    **dict.fromkeys(("ShuffleSplit", "StratifiedShuffleSplit", "GroupShuffleSplit"), ONCE),
    "TimeSeriesSplit": FOLDS,
    "LeaveOneGroupOut": {},
}


@st.composite
def labelled_rows(choose):
    """Classes and groups, with gaps in their codes. Classes of equal size make ties."""
    random, count = np.random.default_rng(choose(SEEDS)), choose(st.integers(4, 150))
    classes = choose(st.integers(2, 12))
    uneven = random.choice(classes, count, p=random.dirichlet([3] * classes))
    y = uneven if choose(st.booleans()) else random.permutation(count) % classes
    return (2 * y).astype(np.int8), 3 * random.integers(choose(st.integers(2, 40)), size=count)


def listed(splits):
    return [[side.tolist() for side in split] for split in splits]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", SPLITTERS)
@settings(max_examples=40, derandomize=True)
@given(rows=labelled_rows(), data=st.data())
def test_each_splitter_draws_the_librarys_rows(name, rows, data):
    y, groups = rows
    keywords = data.draw(st.fixed_dictionaries(SPLITTERS[name]))
    splitter = call(f"sklearn.model_selection:{name}", **keywords)
    try:
        expected = listed(build(splitter).split(y, y, groups))
    except ValueError:  # too few rows, which posing refuses before it draws
        reject()
    assert listed(draw(splitter, len(y), y, groups)) == expected


@settings(max_examples=60, derandomize=True)
@given(labelled_rows(), SHARES, SEEDS, st.booleans())
def test_the_test_rows_are_those_of_train_test_split(rows, share, seed, stratified):
    count, y = len(rows[0]), rows[0] if stratified else None
    try:
        expected = train_test_split(
            np.arange(count), test_size=share, random_state=seed, stratify=y
        )
    except ValueError:
        reject()
    assert listed([hold_out(count, share, seed, y)]) == listed([expected])


@pytest.mark.parametrize(
    ("name", "args", "keywords"),
    [
        ("TimeSeriesSplit", (), {"n_splits": 2, "gap": 1}),
        ("TimeSeriesSplit", (2,), {"n_splits": 2}),
        ("KFold", (), {"n_splits": 2}),
        ("KFold", (), {"n_splits": 2, "shuffle": False, "random_state": 0}),
        ("KFold", (), {"n_splits": 2, "shuffle": True, "random_state": None}),
        ("ShuffleSplit", (), {"n_splits": 3, "test_size": 0.2, "random_state": 0}),
        ("LeavePOut", (), {"p": 2}),
    ],
)
def test_a_stand_in_refuses_what_it_would_ignore(name, args, keywords):
    with pytest.raises(NotImplementedError):
        list(draw(call(f"sklearn.model_selection:{name}", *args, **keywords), 10, None, None))


def test_a_holdout_by_time_is_the_librarys():
    last_three = call("numpy:repeat", [-1, 0], [7, 3])
    splitter = call("sklearn.model_selection:PredefinedSplit", test_fold=last_three)
    assert listed(draw(splitter, 10, None, None)) == listed(build(splitter).split())
