import re

import pytest

import foldwise

IRIS = ("compare", "iris", "--target", "species", "--folds", 2, "--jobs", 1)


def test_the_json_ranks_ordinary_runs_and_names_what_could_not_run(shell):
    found = shell.json(*IRIS, "--models", "ridge,tree", "--metric", "log_loss")
    assert (found["metric"], found["status"]) == ("log_loss", "done")
    *scored, failed = found["leaderboard"]
    assert {row["model"] for row in scored} == {"baseline", "tree"}
    assert scored[0]["mean"] < scored[1]["mean"]
    for row in scored:
        run = shell.json("show", row["run"])
        assert (run["model"], run["test"], row["error"]) == (row["model"], None, None)
        assert row["folds"] == [fold["log_loss"] for fold in run["cv"]["folds"]]
        assert row["seconds"] > 0
    assert (failed["model"], failed["status"], failed["mean"]) == ("ridge", "failed", None)
    assert "no multiclass form" in failed["error"]


def test_the_commands_for_runs_take_a_comparisons_id(shell):
    found = shell.json(*IRIS, "--models", "tree")
    own = found["comparison"]
    assert "★ tree" in shell.run("show", own).stdout
    assert shell.json("resume", own) == shell.json("cancel", own) == found
    assert "is a comparison" in shell.refusal("show", own, "--test")
    shell.run("delete", own, "--yes")
    assert shell.json("runs") == []


def test_bad_input_leaves_no_run(shell):
    assert 'Did you mean "tree"?' in shell.refusal(*IRIS, "--models", "tre")
    assert "threshold" in shell.refusal(*IRIS, "--threshold", "0.3")
    assert shell.json("runs") == []


def test_python_gives_the_same_leaderboard_and_its_runs(shell):
    board = foldwise.compare("iris", target="species", models="tree,knn", folds=2, jobs=1)
    assert board.to_dict() == shell.json("show", board.to_dict()["comparison"])
    assert board.best.id == board.to_dict()["leaderboard"][0]["run"]
    assert board.runs["tree"].predict("iris")["prediction"][0] == "setosa"
    with pytest.raises(foldwise.InputError, match="models"):
        foldwise.compare("iris", target="species", model="tree")


def test_ascii_in_the_config_holds_for_the_live_leaderboard(shell, tmp_path, monkeypatch):
    (tmp_path / "foldwise").mkdir()
    (tmp_path / "foldwise" / "config.toml").write_text("ascii = true")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    printed = shell.run(*IRIS, "--models", "tree")
    assert "baseline" in printed.stderr
    assert all(line.isascii() for line in printed.stderr.splitlines() if "Reading" not in line)
    own = re.search(r"This table: foldwise show (\w+)", printed.stderr)[1]
    assert printed.stdout == shell.run("show", own, "--ascii").stdout
