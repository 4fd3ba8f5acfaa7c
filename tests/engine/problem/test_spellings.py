import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import add, make_spec
from foldwise.engine.setup.build_problem import build_problem

IRIS = read_table("iris").frame.astype({"species": "str"})
SPEC = make_spec({"target": "species"})


def retyped(how):
    frame = IRIS.copy()
    frame.loc[::7, "species"] = frame["species"][::7].map(how)
    return read_table(frame)


@pytest.mark.parametrize(
    "how", [str.title, str.upper, "{}.".format, " {} ".format, lambda s: f"{s[:2]} {s[2:]}"]
)
def test_labels_typed_another_way_pose_the_same_problem(how):
    clean, messy = build_problem(read_table(IRIS), SPEC), build_problem(retyped(how), SPEC)
    assert messy.classes == ("setosa", "versicolor", "virginica")
    assert messy.y.tolist() == clean.y.tolist()
    assert messy.train.tolist() == clean.train.tolist()


def test_the_merging_is_told_and_its_fix_undoes_it():
    table = retyped(str.title)
    (alert,) = [
        alert for alert in build_problem(table, SPEC).alerts if alert.code == "similar-levels"
    ]
    assert '"Setosa" as "setosa"' in alert.message
    assert len(build_problem(table, add(SPEC, alert.fix.options)).classes) == 6


def test_classes_that_differ_in_case_alone_stay_apart():
    table = read_table(pd.DataFrame({"x": [1, 2, 4, 8, 3] * 6, "species": ["AA", "Aa", "aa"] * 10}))
    assert build_problem(table, SPEC).classes == ("AA", "Aa", "aa")
