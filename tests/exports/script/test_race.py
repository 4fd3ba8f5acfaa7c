import pytest

TREES = {"model": "tree", "grid": ["max_depth=1,2,3,5", "min_samples_leaf=2,20"]}
FOREST = {"model": "random-forest", "params": "n_estimators=15", "grid": "min_samples_leaf=1..25:5"}
SOME_FAIL = {"model": "knn", "grid": "n_neighbors=1,3,9,20,40,500"}
BOOSTER = {"model": "lightgbm", "grid": ["learning_rate=0.05,0.1,0.3", "n_estimators=8,20,60"]}
SWEEP = pytest.mark.sweep


@pytest.mark.parametrize(
    "options",
    [
        {"target": "left", "model": "svm", "grid": ["C=0.1,1,10", "gamma=0.01,1"]},
        pytest.param({"target": "price", **BOOSTER}, marks=SWEEP),
        pytest.param({"target": "price", **SOME_FAIL}, marks=SWEEP),
        pytest.param({"target": "price", "weight": "share", **FOREST}, marks=SWEEP),
        pytest.param({"target": "grade", "task": "multiclass", "model": "tree"}, marks=SWEEP),
        pytest.param({"target": "left", "time": "day", **TREES}, marks=SWEEP),
        pytest.param({"target": "left", "group": "shop", **TREES}, marks=SWEEP),
    ],
    ids=["lighter", "stages", "failing", "weighted", "defaults", "time", "groups"],
)
def test_the_race_in_the_script_has_the_runs_rounds_and_winner(train, reproduces, options):
    run = train(search="race", **options)
    found, document = reproduces(run), run.to_dict()
    assert any(trial["eliminated"] for trial in document["search"])
    for at, trial in enumerate(document["search"]):
        if not trial["error"]:
            scores = [each for each in (*trial["rounds"], trial["mean"]) if each is not None]
            assert found["race"].loc[at].dropna().tolist() == pytest.approx(scores, rel=1e-3)
    winner = {name.rpartition("__")[2]: value for name, value in found["winner"].items()}
    assert winner.items() <= document["chosen"].items()


@SWEEP
@pytest.mark.parametrize("options", [{"nested": True}, {"threshold": "f1"}], ids=str)
def test_a_race_that_the_script_does_not_repeat_still_gives_its_scores(train, reproduces, options):
    assert "race" not in reproduces(train(target="left", search="race", **TREES, **options))


@SWEEP
def test_the_views_and_the_report_show_eliminated_candidates_unranked(train, tmp_path):
    run = train(target="price", search="race", **TREES)
    lines = [line.split() for line in str(run.view("search")).splitlines()]
    out = sum(trial["eliminated"] for trial in run.to_dict()["search"])
    assert sum(line[:1] == ["eliminated"] for line in lines) == out > 0
    assert "in round 1, on fold 1" in str(run.view("search-map"))
    report = run.export("report", tmp_path / "report.html").read_text()
    assert report.count(">eliminated<") == out
    assert "raced 8 on fold 1" in report
