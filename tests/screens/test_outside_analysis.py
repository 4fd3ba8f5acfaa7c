"""An analysis from another package goes through the app, with no screen written for it."""

import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.blocks import Line, View
from foldwise.views.result_view import Choice, result_view, result_views


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "parts.csv"
    rows = "".join(f"{n % 5},{n * 7 % 11},{'ab'[n % 2]}\n" for n in range(40))
    path.write_text(f"width,depth,batch\n{rows}")
    return str(path)


def offered(user):
    return {key.action for key in user.app.screen.offered()}


async def test_it_goes_through_the_form_the_worker_and_the_results(drive, tally, table):
    async with drive(file=table, jobs=1) as user:
        await user.press("3")
        assert {"compare", "auto"} <= offered(user)
        await user.press("g", "left")  # it is the last goal
        assert "tally the columns" in user.text() and "target" not in user.text()
        assert not {"compare", "auto"} & offered(user)
        await user.press("down", "enter", "3", "enter", "down", "enter")
        await user.type("depth")
        await user.press("enter")
        assert "--draws 3 --label depth" in user.text()

        await user.press("r")
        await user.trained()
        assert user.session.run.result().centres == {"width": 2}
        assert not {"open_test", "shuffle", "save_threshold", "lower_threshold"} & offered(user)
        await user.press("]")
        await user.sees("2.000")
        assert "[Columns]" in user.text()

        await user.press("e")
        assert "script" in user.text() and "joblib" not in user.text()
        await user.press("escape", "p")
        assert "Predict a file" in user.text()
        await user.press("escape", "5")
        await user.sees("mean in parts.csv")
        assert "spread" in user.text()
        await user.press("2")
        await user.sees("width")


async def test_with_no_target_r_offers_it(drive, tally, table, monkeypatch):
    monkeypatch.setattr(control, "submit", lambda *args, **_: control.run_here(*args[:3]))
    async with drive(file=table, jobs=1) as user:
        await user.press("c")
        assert "Which column" in user.text() and "tally" not in user.text()
        await user.press("escape", "r")
        await user.type("tally")
        await user.press("enter")
        await user.trained()
        assert user.session.run.result().centres["width"] == 2
        await user.press("1", "T")
        assert (user.session.spec.analysis, user.session.spec.target) == ("supervised", ("width",))


async def test_arrow_keys_step_a_choice_that_views_share(drive, tally, table, monkeypatch):
    k = Choice("k", lambda run: ("2", "3", "4"), arrows=True, shared=True)
    views = [
        result_view(name, name, name, help="", choices=(k,))(
            lambda run, k, name=name: View(name, (Line(f"{name} of {k} clusters"),))
        )
        for name in ("Map", "Sizes")
    ]
    monkeypatch.setattr(tally, "views", lambda: views)
    monkeypatch.setattr("foldwise.views.result_view.result_views", result_views.__wrapped__)
    run = control.run_here(Store(), read_table(table), make_spec({"analysis": "tally", "jobs": 1}))
    async with drive() as user:
        user.session.select(run)
        user.session.go("results")
        await user.sees("Map of 2 clusters")
        await user.press("right", "right", "right", "left")
        assert "Map of 3 clusters" in user.text()
        await user.press("]")
        assert "Sizes of 3 clusters" in user.text()
        await user.press("escape")
        assert "Sizes of 2 clusters" in user.text()
