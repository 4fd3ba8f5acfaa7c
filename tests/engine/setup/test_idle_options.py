import pytest


@pytest.fixture
def said(problem_for, mixed):
    def said(**options):
        frame = mixed("regression").assign(id=range(150), team=[n // 5 for n in range(150)])
        problem = problem_for(frame, target="y", **options)
        return [alert.message for alert in problem.remarks if alert.code == "no-effect"]

    return said


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"impute": "y=mean"}, '--impute has no effect on "y": it is the target'),
        ({"impute": "y=mean", "model": "auto"}, '--impute has no effect on "y"'),
        ({"scale": "0=robust", "drop": "0"}, '--scale has no effect on "0": it is not a feature'),
        ({"scale": "prediction=minmax"}, '--scale has no effect on "prediction"'),
        ({"encode": "ordinal", "features": "0"}, "--encode has no effect: no feature is a categ"),
        ({"drop": "y"}, '--drop has no effect on "y"'),
        ({"shuffle": True, "group": "team"}, "--shuffle has no effect: --group decides"),
        ({"stratify": False}, "--no-stratify has no effect"),
        ({"group": "id"}, "--group has no effect: no two rows"),
        ({"nested": True, "model": "ridge", "grid": "alpha=1"}, "--nested has no effect"),
        ({"budget": 5}, "--budget has no effect"),
        ({"where": "y>0"}, "--where has no effect"),
        ({"fit_where": "y>0"}, "--fit-where has no effect"),
    ],
)
def test_an_option_that_does_nothing_says_so(said, options, start):
    [message] = said(**options)
    assert message.startswith(start)


def test_options_that_do_something_are_not_remarked_on(said):
    columns = {"impute": "count=mean", "scale": "prediction=minmax", "encode": "prediction=ordinal"}
    assert not said(**columns, where="y>800", fit_where="y<1100", shuffle=True)
