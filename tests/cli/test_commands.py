from pathlib import Path

import pytest

from foldwise.cli import main
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import OPTIONS

IRIS = ("iris", "--target", "species")
PETS = "kilos;pet\n" + "".join(f"{n},5;{'dog' if n > 9 else 'cat'}\n" for n in range(1, 21))


def test_train_has_a_flag_for_every_option():
    flags = {flag for param in main.commands["train"].params for flag in param.opts}
    assert {option.flag for option in OPTIONS.values()} <= flags


@pytest.mark.parametrize("command", list(main.commands))
def test_every_command_explains_itself(shell, command):
    assert f"Usage: foldwise {command}" in shell.run(command, "--help").stdout


def test_describe_reads_standard_input(shell):
    described = shell.json("describe", "-", input=PETS)
    assert described["rows"] == 20
    assert described["columns"][0]["mean"] == 11


def test_describe_prints_one_column_on_request(shell):
    printed = shell.run("describe", "-", "--column", "PET", input=PETS).stdout
    assert "dog" in printed and "kilos" not in printed


def test_the_test_set_is_sealed_until_show_opens_it(shell):
    run = shell.train(*IRIS)
    assert (run["status"], run["test"]) == ("done", None)
    assert shell.json("show", run["run"][:5]) == run
    opened = shell.json("show", "last", "--test")["test"]
    assert (sum(map(sum, opened["confusion"])), opened["looks"]) == (30, 1)


def test_one_command_opens_the_test_set_and_shows_its_intervals(shell):
    shell.train(*IRIS)
    assert "1 look at this" in shell.run("show", "last", "--test", "--view", "intervals").stdout


def test_a_mistyped_view_costs_no_look_at_the_test_set(shell):
    shell.train(*IRIS)
    assert 'Did you mean "confusion"?' in shell.refusal(
        "show", "last", "--test", "--view", "confusoin"
    )
    assert shell.json("show", "last")["test"] is None


def test_results_go_to_standard_output_and_advice_does_not(shell):
    printed = shell.run("train", *IRIS, "--folds", 2, "--ascii")
    assert "baseline" in printed.stdout and printed.stdout.isascii()
    assert "--views" in printed.stderr and "\x1b" not in printed.output


def test_show_prints_the_views_that_it_lists(shell):
    first, _ = shell.train(*IRIS, "--model", "tree"), shell.train(*IRIS)
    views = [each["view"] for each in shell.json("show", "last", "--views")]
    assert {"roc", "confusion", "coefficients"} <= set(views)
    assert "versicolor" in shell.run("show", "last", "--view", "confusion").stdout
    for view in ("roc", "confusion"):
        assert shell.json("show", "last", "--view", view)["blocks"]
    assert "tree" in shell.run("show", "last", "--against", first["run"]).stdout


def test_flags_win_over_a_spec_file_which_keeps_the_rest(shell):
    first = shell.train(*IRIS, "--model", "tree", "--param", "max_depth=2", "--no-stratify")
    shell.run("export", "last", "--as", "spec", "-o", "run.toml")
    assert shell.json("train", "--spec", "run.toml")["cv"] == first["cv"]
    changed = shell.json("train", "--spec", "run.toml", "--folds", 3)
    assert (len(changed["cv"]["folds"]), changed["params"]["max_depth"]) == (3, 2)


def test_runs_can_be_named_filtered_sorted_and_deleted(shell):
    good = shell.train(*IRIS, "--name", "keeper")["run"]
    poor = shell.train(*IRIS, "--model", "baseline")["run"]

    def listed(*words):
        return [each["run"] for each in shell.json("runs", *words)]

    assert listed() == [poor, good]
    assert listed("--sort", "score") == [good, poor]
    shell.run("rename", poor, "floor")
    assert listed("--filter", "floor") == [poor]
    assert "keeper" in shell.run("runs").stdout

    assert "--yes" in shell.refusal("delete", "floor")
    assert listed() == [poor, good]
    shell.run("delete", "floor", "--yes")
    assert listed() == [good]


def test_cancel_and_resume_leave_a_finished_run_as_it_is(shell):
    run = shell.train(*IRIS)
    assert shell.json("cancel", "last") == run == shell.json("resume", "last")
    assert "no candidate to skip" in shell.refusal("skip", "last")


def test_models_and_samples_are_listed(shell):
    names = [model["name"] for model in shell.json("models")]
    assert names[: len(MODELS)] == list(MODELS) and "k-medoids" in names[len(MODELS) :]
    assert "kernel" in shell.run("models", "svm").stdout
    assert "iris" in [sample["name"] for sample in shell.json("samples")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("describe", "absent.csv"), "absent.csv"),
        (("describe", "empty.csv"), "empty"),
        (("describe", "picture.png"), "picture.png"),
        (("describe", "."), "empty.csv is empty"),
        (("describe",), "Name a FILE"),
        (("train", "iris"), "--target"),
        (("train", "iris", "--target", "specis"), 'Did you mean "species"?'),
        (("train", *IRIS, "--where", "species=setosa"), "setosa"),
        (("train", *IRIS, "--grid", "C"), "--grid"),
        (("train", *IRIS, "--grid", "C=1,fast"), "fast"),
        (("train", *IRIS, "--model", "forest"), "random-forest"),
        (("train", *IRIS, "--folds", "many"), "--folds"),
        (("train", *IRIS, "--test", "--test-size", "0"), "test set"),
        (("train", "--spec", "picture.png"), "not a TOML file"),
        (("show", "last"), "no runs"),
        (("trian", "iris"), 'Did you mean "train"?'),
        (("iris",), "needs a terminal"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_no_run(shell, words, message):
    Path("empty.csv").touch()
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    assert message in shell.refusal(*words)
    assert shell.json("runs") == []


def test_a_model_that_fails_to_fit_ends_in_1_with_the_cause(shell, monkeypatch):
    def fail(*arguments, **keywords):
        raise ValueError("the solver gave up")

    monkeypatch.setattr("sklearn.tree.DecisionTreeClassifier.fit", fail)
    assert "the solver gave up" in shell.run("train", *IRIS, "--model", "tree", code=1).stderr
    assert shell.train(*IRIS, "--model", "tree", code=1)["status"] == "failed"
    assert "the solver gave up" in shell.run("show", "last").stdout


def test_a_bug_names_its_log_and_prints_none_of_the_data(shell, monkeypatch, home):
    def fail(table, spec):
        raise KeyError(table.frame["pet"][0])

    monkeypatch.setattr("foldwise.engine.profiling.profile.profile", fail)
    said = shell.run("describe", "-", input=PETS.replace("cat", "Tibbles"), code=1).stderr
    [log] = (home / "logs").iterdir()
    assert str(log) in said and "Tibbles" not in said + log.read_text()


def test_escape_sequences_in_a_table_never_reach_the_terminal(shell):
    table = PETS.replace("pet", "a[/]\x1b[2J").replace("dog", "\x1b[31mdog")
    outputs = [
        shell.run("describe", "-", input=table),
        shell.run("describe", "-", "--json", input=table),
        shell.run("train", "-", "--target", "nope\x1b[2J", input=table, code=2),
    ]
    assert all("\x1b" not in each.output and "a[/]" in each.output for each in outputs)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("foldwise tr", "plain,train"),
        ("foldwise train ir", "plain,iris"),
        ("foldwise train iris --model random", "plain,random-forest"),
        ("foldwise iris --tar", "plain,--target"),
        ("foldwise show l", "plain,last"),
        ("foldwise ./", "file,./"),
    ],
)
def test_the_shell_completes_commands_flags_and_values(shell, monkeypatch, line, offered):
    assert "_FOLDWISE_COMPLETE" in shell.run("completion", "zsh").stdout
    monkeypatch.setenv("_FOLDWISE_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
    assert offered in shell.run().stdout.split()


@pytest.mark.sweep
def test_auto_gives_an_ordinary_run(shell):
    run = shell.json("auto", *IRIS, "--budget", 2, "--test")
    assert (run["model"], run["status"], run["test"]["looks"]) == ("auto", "done", 1)
    assert len(shell.json("predict", "last", "iris")) == 150
    assert "foldwise" not in shell.json("export", "last", "--as", "model")["notes"][-1]
