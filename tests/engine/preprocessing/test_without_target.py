import numpy as np
import pandas as pd
import pytest

from foldwise.codegen.call import build
from foldwise.codegen.source import Source
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.preprocessing.steps import preprocessing_call
from foldwise.engine.setup.build_problem import build_unsupervised_problem
from foldwise.errors import InputError


def customers(**options):
    frame = pd.DataFrame(
        {
            "id": range(40),
            "country": "fr",
            "spend": [np.nan, *np.linspace(1, 9, 39) ** 2],
            "plan": ["basic", "plus"] * 20,
            "segment": ["a", "b", "c", "d"] * 10,
        }
    )
    spec = make_spec(options)
    return frame, build_unsupervised_problem(read_table(frame), spec, {"segment": "the label"})


def test_identifiers_constants_reserved_columns_and_filtered_rows_are_left_out():
    _, problem = customers(where="plan=plus")
    assert problem.features == ("spend",)
    assert problem.left_out["id"] == "identifier"
    assert problem.left_out["segment"] == "the label"
    assert (problem.rows.train, problem.rows.test, problem.rows.left_out) == (20, 0, 20)
    assert {alert.code for alert in problem.alerts} >= {"identifier", "constant"}


def test_the_pipeline_and_its_source_impute_scale_and_encode():
    frame, problem = customers()
    spend = frame["spend"].fillna(frame["spend"].median())
    scaled = (spend - spend.mean()) / spend.std(ddof=0)
    expected = np.column_stack([scaled, pd.get_dummies(frame["plan"])])
    source, script = Source(), {}
    statement = source.assign("pipeline", preprocessing_call(problem))
    exec(f"{source.imports()}\n{statement}", script)
    for pipeline in (build(preprocessing_call(problem)), script["pipeline"]):
        assert pipeline.fit_transform(problem.X) == pytest.approx(expected)


@pytest.mark.parametrize("option", [{"select": 1}, {"encode": "target"}, {"resample": "over"}])
def test_a_step_that_needs_a_target_is_refused(option):
    with pytest.raises(InputError, match="needs a target"):
        preprocessing_call(customers(**option)[1])
