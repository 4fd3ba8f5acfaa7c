import pytest

from foldwise.engine.options import make_spec
from foldwise.views.runs import choices_of, differences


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
