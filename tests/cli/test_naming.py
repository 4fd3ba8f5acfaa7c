"""Commands say which run and model they mean."""


def test_after_a_comparison_last_is_its_winner(shell):
    models = ("--models", "logistic,tree,knn", "--folds", 3, "--jobs", 1)
    board = shell.json("compare", "wine", "--target", "cultivar", *models)["leaderboard"]
    newest = shell.json("runs")[0]["run"]
    assert shell.json("show", "last")["run"] == board[0]["run"] != newest
    later = shell.train("iris", "--target", "species")
    assert shell.json("show", "last")["run"] == later["run"]


def test_commands_name_the_run_and_the_winner_of_its_search(shell):
    search = ("--model", "tree", "--grid", "max_depth=1,2", "--name", "short")
    assert "max_depth=2" in shell.run("train", "iris", "--target", "species", *search).stdout
    assert "max_depth=2" in shell.run("show", "last").stdout
    words = f"run {shell.json('show', 'last')['run']} (short): tree, max_depth=2."
    assert words in shell.run("predict", "last", "iris").stderr
    assert words in shell.run("export", "last", "--as", "spec", "-o", "again.toml").stderr
    assert shell.json("train", "--spec", "again.toml")["name"] is None
