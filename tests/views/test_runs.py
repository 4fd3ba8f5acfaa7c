import pytest

from foldwise.engine.options import make_spec
from foldwise.views.blocks import View
from foldwise.views.runs import FoldScores, choices_of, differences, side_by_side
from foldwise.views.text import plain


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"folds": 3}, ["folds 3", "default folds"]),
        ({"scale": "minmax"}, ["scale minmax", "default scale"]),
        ({"features": ["a"]}, ["features a", "default features"]),
        ({"calibrate": True}, ["calibrate", "no calibrate"]),
        ({"stratify": False}, ["no stratify", "stratify"]),
        ({"join": ["/data/towns.csv:town"]}, ["join towns.csv:town", "no join"]),
    ],
)
def test_a_run_without_an_option_is_not_said_to_lack_what_it_has_by_default(options, words):
    specs = (make_spec({"file": "/data/people.csv", **own}) for own in (options, {}))
    assert differences([choices_of(spec) for spec in specs]) == words


def test_the_scores_of_runs_side_by_side_line_up():
    shared = {"subject": "RMSE", "baseline": (), "baseline_mean": None}
    means = {"tree": 1131.0, "knn": 13819.0}
    runs = [(name, FoldScores(mean=own, folds=(own,), **shared)) for name, own in means.items()]
    lines = plain(View("", side_by_side(runs)), width=80).splitlines()
    assert [line[:11] for line in lines[1:3]] == [" 1,131  tre", "13,819  knn"]
