"""An analysis that another package adds is an ordinary run everywhere."""

import json
import runpy
import subprocess
import sys
import time
import tomllib

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_iris

import foldwise
from foldwise.cli import main
from foldwise.engine.options import change, command_line, make_spec, options_of
from foldwise.errors import InputError
from foldwise.runs.jobs import requests
from foldwise.runs.store.root import Store

IRIS = load_iris().data
NAMES = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
MEANS = dict(zip(NAMES, IRIS.mean(axis=0), strict=True))


@pytest.fixture
def shell(tally, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        result = CliRunner().invoke(main, list(map(str, words)), prog_name="foldwise")
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


def test_it_has_a_command_with_only_its_own_options(shell):
    assert "Find each numeric column's centre." in shell("--help")
    flags = shell("tally", "--help")
    assert all(flag in flags for flag in ("--draws", "--where", "--sep", "--detach", "--spec"))
    assert not any(flag in flags for flag in ("--target", "--folds", "--test"))
    assert "--draws" in shell("tally", "iris", "--draws", 1, code=2)
    assert "Median" in shell("models", "median")


def test_its_command_stores_a_run_that_lists_shows_and_predicts(shell):
    found = shell("tally", "iris", "--label", "SPECIES", "--json")
    assert (found["analysis"], found["status"], found["rows"]["train"]) == ("tally", "done", 150)
    assert (found["features"], found["left_out"]) == (NAMES, {"species": "used as --label"})
    assert found["centres"] == pytest.approx(MEANS)
    assert shell("show", "last", "--json") == found

    shell("train", "iris", "--target", "species", "--model", "baseline", "--folds", 2)
    listed = {one["analysis"]: one for one in shell("runs", "--sort", "score", "--json")}
    assert (listed["tally"]["metric"], listed["tally"]["score"]) == ("spread", found["spread"])
    run = found["run"]
    views = [one["view"] for one in shell("show", run, "--views", "--json")]
    assert views == ["overview", "alerts", "centres"]
    assert "spread" in shell("show", run)
    assert "5.843" in shell("show", run, "--view", "centres")
    distances = [row["distance"] for row in shell("predict", run, "iris", "--json")]
    assert distances == pytest.approx(abs(IRIS - IRIS.mean(axis=0)).sum(axis=1))


def test_what_it_lacks_is_refused_in_words(shell):
    foldwise.tally("iris", jobs=1)
    assert "no test set" in shell("show", "last", "--test", code=2)
    assert "supervised" in shell("show", "last", "--threshold", 0.3, code=2)
    assert "supervised" in shell("retrain", "last", code=2)
    assert "compares two" in shell("show", "last", "--against", "last", code=2)
    assert 'no export "model"' in shell("export", "last", "--as", "model", code=2)
    with pytest.raises(InputError, match='no option "folds" for tally'):
        foldwise.tally("iris", folds=3)
    with pytest.raises(InputError, match="cannot be a feature"):
        foldwise.tally("iris", label="species", features="species,sepal_width")


def test_the_worker_runs_it_and_a_cancelled_run_resumes(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("TALLY_WATCH", str(tmp_path))
    log, hold = tmp_path / "begun", tmp_path / "hold"
    log.touch()
    hold.touch()
    try:
        queued = shell("tally", "iris", "--jobs", 1, "--detach", "--json")
        while "(2,)" not in log.read_text():
            assert (state := Store().find("last").state()).status.active, state
            time.sleep(0.01)
        assert shell("cancel", "last", "--json")["status"] == "cancelled"
    finally:
        hold.unlink()
    resumed = shell("resume", "last", "--json")
    assert log.read_text().split() == ["(0,)", "(1,)", "(2,)", "(2,)", "(3,)", "()"]
    assert queued.keys() == resumed.keys()
    assert resumed["centres"] == pytest.approx(MEANS)
    assert resumed["spread"] == foldwise.tally("iris", jobs=1).to_dict()["spread"]


@pytest.mark.parametrize("from_file", [True, False])
def test_its_exports_repeat_it(shell, tmp_path, from_file):
    frame = pd.DataFrame(IRIS, columns=NAMES)
    frame.to_csv("flowers.csv", index=False)
    options = {"where": "petal_width>1", "drop": "petal_width", "model": "median", "draws": 3}
    run = foldwise.tally("flowers.csv" if from_file else frame, jobs=1, **options)
    expected = frame[frame["petal_width"] > 1].median().drop("petal_width").to_dict()
    shell("export", "last", "--as", "script", "-o", "tally_again.py")
    assert runpy.run_path("tally_again.py")["centres"] == expected == run.to_dict()["centres"]
    report = run.export("report", "report.md").read_text()
    assert "lowest" in report and "foldwise tally" in report

    spec = run.export("spec", "spec.toml")
    assert tomllib.loads(spec.read_text())["analysis"] == "tally"
    assert shell("tally", "flowers.csv", "--spec", spec, "--json")["centres"] == expected
    assert shell("describe", "flowers.csv", "--spec", spec, "--json")["rows"]
    assert "foldwise tally" in shell("train", "--spec", spec, code=2)


def test_a_spec_cannot_name_code_to_import(shell, tmp_path):
    (tmp_path / "spec.toml").write_text('analysis = "tally:Tally"\nfile = "iris"')
    assert "There is no analysis" in shell("describe", "--spec", "spec.toml", code=2)


def test_another_analysis_keeps_only_the_options_that_it_shares(tally):
    trained = make_spec({"file": "iris", "target": "y", "model": "tree", "seed": 1, "sep": ";"})
    spec = change(trained, {"analysis": "tally", "draws": "9"})
    assert command_line(spec) == "foldwise tally iris --draws 9 --sep ';' --seed 1"
    assert make_spec(options_of(spec)) == spec
    assert options_of(change(spec, {"analysis": None})) == {"file": "iris", "sep": ";", "seed": 1}


def test_its_run_is_listed_as_unreadable_where_it_is_not_installed(tally, monkeypatch):
    run = Store().run(foldwise.tally("iris", jobs=1).id)
    assert requests.explain(run, "lowest") == run.explanation("lowest")
    monkeypatch.delenv("PYTHONPATH")
    script = "from foldwise.cli import main; main(['runs', '--sort', 'score', '--json'])"
    [listed] = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert (listed["status"], 'no analysis "tally"' in listed["cause"]) == ("failed", True)


def test_listing_it_imports_nothing_heavy(tally):
    script = """
import sys
from foldwise.cli import main
main(["--help"], standalone_mode=False)
sys.exit(sorted({"numpy", "pandas", "sklearn"} & set(sys.modules)) or 0)
"""
    assert b"tally" in subprocess.check_output([sys.executable, "-c", script])
