import pytest
from sklearn.model_selection import train_test_split

from foldwise.errors import InputError


def test_sizes_in_rows_draw_what_scikit_learn_draws(problem_for, mixed):
    frame = mixed()
    problem = problem_for(frame, target="y", test_size=37, cv="holdout", holdout_size=21)
    train, test = train_test_split(frame, test_size=37, stratify=frame.y, random_state=42)
    _, held = train_test_split(train, test_size=21, stratify=train.y, random_state=42)
    assert problem.test.tolist() == test.index.tolist()
    assert problem.folds[0].valid.tolist() == held.index.tolist()


def test_by_time_the_latest_rows_are_held_out(problem_for, mixed):
    frame = mixed().assign(day=range(150))
    problem = problem_for(
        frame, target="y", time="day", test_size=30, cv="holdout", holdout_size=0.5
    )
    assert problem.test.tolist() == list(range(120, 150))
    assert problem.folds[0].valid.tolist() == list(range(60, 120))


@pytest.mark.parametrize("option", ["test_size", "holdout_size"])
@pytest.mark.parametrize("size", [150, 2.5, -3])
def test_an_impossible_size_is_refused(problem_for, mixed, option, size):
    with pytest.raises(InputError, match=r"too few|will not do"):
        problem_for(mixed(), target="y", cv="holdout", **{option: size})
