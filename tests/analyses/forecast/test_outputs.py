"""A forecast's views, exports and command."""

import json
import runpy
from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner

import foldwise
from foldwise.cli import main
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.result_view import find_view, views_for
from foldwise.views.stored import run_context
from foldwise.views.text import plain


@pytest.fixture
def file(shops, tmp_path):
    shops = shops.assign(shop=shops["shop"].replace("s2", 'a[/] "b"'), rain=shops["y"] % 1 > 0.5)
    future = shops[shops["day"] > "2024-04-22"]
    future = future.assign(day=future["day"] + pd.Timedelta(days=7), y=None)
    pd.concat([shops[3:], future]).to_csv(path := tmp_path / "shops.csv", index=False, sep=";")
    return path


@pytest.mark.parametrize("copied", [False, pytest.param(True, marks=pytest.mark.sweep)])
def test_the_script_gives_the_same_numbers_without_foldwise(file, tmp_path, copied, recwarn):
    options = {"series": "shop", "where": "shop != s1", "origins": 2, "test": True, "jobs": 1}
    run = foldwise.forecast(pd.read_csv(file, sep=";") if copied else file, **options)
    script, result = run.export("script", tmp_path / "script.py"), run.to_dict()
    assert "import foldwise" not in script.read_text() and "from foldwise" not in script.read_text()
    own = runpy.run_path(str(script))
    pd.testing.assert_frame_equal(own["forecast"], pd.DataFrame(result["forecast"]))
    for part, scores in ((own["scored"], result["cv"]), (-2, result["test"])):
        assert own["scores"](own["found"].prediction, part) == pytest.approx(scores["metrics"])


def test_the_command_prints_json_and_the_forecast_is_a_file(file, tmp_path):
    def command(*words):
        return CliRunner().invoke(main, list(map(str, words)))

    flags = ("--series", "shop", "--model", "naive", "--level", "80", "--season", "7", "--json")
    result = json.loads(command("forecast", file, "--target", "y", *flags).stdout)
    command("export", "last", "--as", "forecast", "-o", out := tmp_path / "next.csv")
    pd.testing.assert_frame_equal(pd.read_csv(out), pd.DataFrame(result["forecast"]))
    command("export", "last", "--as", "predictions", "-o", out := tmp_path / "past.csv")
    past = pd.read_csv(out)
    assert (past["actual"] - past["prediction"]).abs().mean() == pytest.approx(
        result["cv"]["metrics"]["mae"]
    )
    assert past["time"].max() == "2024-04-22"  # the last week is sealed
    command("export", "last", "--as", "spec", "-o", out := tmp_path / "spec.toml")
    again = json.loads(command("forecast", "--spec", out, "--json").stdout)
    assert again["forecast"] == result["forecast"]
    assert "--as forecast" in command("predict", "last", file).output


@pytest.mark.parametrize("horizon", [1, 7])
def test_every_view_draws_with_every_choice(file, tmp_path, horizon):
    run = foldwise.forecast(file, series="shop", model="drift", horizon=horizon, test=True, jobs=1)
    context = run_context(Store().find(run.id))
    for view in views_for(context.result):
        drawn = plain(view.draw(context))
        for choice in view.choices:
            other = plain(view.draw(context, {choice.name: choice.options(context)[-1]}))
            assert other != drawn, (view.name, choice.name)
    assert "Autocorrelation" in run.export("report", tmp_path / "report.html").read_text()


def test_every_value_and_every_series_leads_somewhere(shops):
    run = foldwise.forecast(shops, target="y", series="shop", model="naive", horizon=3, jobs=1)
    context = run_context(Store().find(run.id))
    result = context.result
    [link] = find_view("values", result).draw(context).links
    facts = dict(link.opens(2).find().block.rows)
    assert facts["ahead"] == "3 days"
    past = float(facts["past MAE that far ahead"].split(",")[0])
    assert past == pytest.approx(result.by_step[2].metrics["mae"], rel=0.01)
    many = tuple(replace(result.by_series[0], name=f"shop {n}") for n in range(2500))
    context = replace(context, result=replace(result, by_series=many))
    [link] = find_view("series", result).draw(context).links
    assert link.block.rows[2499][0] == link.opens(2499).choices["series"] == "shop 2499"


def test_a_cancelled_run_resumes_to_the_same_forecast(monthly, monkeypatch):
    from foldwise.analyses.forecast import fitting

    whole, perform, begun = foldwise.forecast(monthly, model="theta", jobs=1), fitting.perform, []

    def interrupted(problem, unit, candidate):
        begun.append(unit.work)
        if len(begun) == 3:
            raise KeyboardInterrupt
        return perform(problem, unit, candidate)

    monkeypatch.setattr(fitting, "perform", interrupted)
    with pytest.raises(KeyboardInterrupt):
        foldwise.forecast(monthly, model="theta", jobs=1)
    control.resume_here(stopped := next(run for run in Store().runs() if run.id != whole.id))
    assert stopped.document()["forecast"] == whole.to_dict()["forecast"]
    assert len(begun) == len(set(begun)) + 1
