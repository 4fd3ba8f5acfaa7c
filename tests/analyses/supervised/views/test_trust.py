"""The views that say whether a run can be trusted, as an 80x24 screen has room for them."""

import string
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from foldwise.analyses.supervised.views.overview import headline
from foldwise.analyses.supervised.views.threshold import SAVED, step, stop_at
from foldwise.charts.look import PLAIN
from foldwise.datasets.read import read_table
from foldwise.engine.alert import Alert, Severity
from foldwise.engine.options import change, make_spec
from foldwise.engine.result import Member, Trial
from foldwise.engine.units import Candidate
from foldwise.errors import InputError
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import CandidateScore, RunningFit, State, Status
from foldwise.views.progress import fitting_line, standings_view
from foldwise.views.result_view import find_view, result_views, views_for
from foldwise.views.stored import run_context
from foldwise.views.text import plain, render

WIDTH, HEIGHT = 77, 19
MODULES = ("overview", "verdict", "folds", "classes", "curves", "threshold", "residuals")
MODULES += ("assumptions", "search", "blend")


def labels():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 3)), columns=["tempo", "pitch", "volume"])
    moods = {"calm": -table.tempo, "happy": table.pitch, "loud": table.volume + table.tempo}
    return table.assign(**{k: (v + random.normal(size=200) > 0.3) * 1 for k, v in moods.items()})


def letters():
    random = np.random.default_rng(0)
    position = np.repeat(range(26), 30)
    across, up = (part + random.normal(size=780) / 3 for part in divmod(position, 5))
    letter = [string.ascii_uppercase[n] for n in position]
    return pd.DataFrame({"across": across, "up": up, "letter": letter})


def wordy():
    table = read_table("iris").frame
    table["species"] = table["species"].cat.rename_categories(
        lambda name: f"{name} a[/] " * 6 + "x"
    )
    return table.rename(columns={"species": "the species of the flower, as the botanist named it"})


GRID = {"n_neighbors": [3, 15, 45], "p": [1, 2]}
RUNS = {
    "binary": lambda: ("churn", {"target": "churned"}),
    "binary-test": lambda: ("churn", {"target": "churned", "threshold": "youden", "test": True}),
    "multiclass": lambda: ("iris", {"target": "species", "model": "knn", "grid": GRID}),
    "letters": lambda: (letters(), {"target": "letter", "model": "naive-bayes"}),
    "multilabel": lambda: (labels(), {"target": ["calm", "happy", "loud"]}),
    "regression": lambda: ("diabetes", {"target": "progression"}),
    "prices-test": lambda: ("houses", {"target": "price", "test": True}),
    "squares-test": lambda: ("houses", {"target": "price", "metric": "mse", "test": True}),
    "wordy-test": lambda: (wordy(), {"target": wordy().columns[-1], "test": True}),
    "baseline": lambda: ("diabetes", {"target": "progression", "model": "baseline"}),
    "loo": lambda: (labels()[:24], {"target": "calm", "cv": "loo", "model": "naive-bayes"}),
    "holdout": lambda: (labels(), {"target": "calm", "cv": "holdout", "threshold": "f1"}),
    "tiny-test": lambda: (labels()[:9], {"target": "tempo", "test": True, "features": ["pitch"]}),
}
PICTURES = {
    "binary": "overview alerts folds report confusion roc precision-recall calibration threshold",
    "binary-test": "overview intervals",
    "multiclass": "overview roc search search-map",
    "letters": "overview confusion",
    "multilabel": "overview report",
    "regression": "overview residuals predicted qq",
    "prices-test": "overview assumptions",
}


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    @cache
    def run(name):
        source, options = RUNS[name]()
        opened, store = options.pop("test", False), Store(tmp_path_factory.mktemp("store"))
        spec = make_spec(options | {"jobs": 1})
        return run_context(control.run_here(store, read_table(source), spec, open_test=opened))

    return run


def is_about_trust(view):
    return view.arrange.__module__.rpartition(".")[2] in MODULES


def picture(run, name, **chosen):
    return render(find_view(name, run.result).draw(run, chosen), WIDTH, HEIGHT, PLAIN).plain + "\n"


@pytest.mark.parametrize(
    ("run", "view"), [(run, view) for run, views in PICTURES.items() for view in views.split()]
)
def test_view(runs, snapshot, run, view):
    assert picture(runs(run), view) == snapshot.use_extension(TextFile)


@pytest.mark.parametrize(
    ("source", "target", "grid", "view", "note"),
    [
        ("houses", "price", "target_transform=log", "assumptions", "on the log scale"),
        ("churn", "churned", "class_weight=true", "calibration", "inflate the probabilities"),
    ],
)
def test_notes_follow_the_preparation_that_won_a_search(home, source, target, grid, view, note):
    spec = make_spec({"target": target, "grid": [grid], "folds": 2, "jobs": 1})
    assert note in picture(run_context(control.run_here(Store(), read_table(source), spec)), view)


def test_no_resampling_is_not_said_to_inflate_probabilities(runs):
    run = runs("binary")
    run = replace(run, spec=change(run.spec, {"resample": "none"}))
    assert "inflate" not in picture(run, "calibration")


def test_blend(runs, snapshot):
    members = (
        Member(
            model="svm", params={"C": 2.0}, rows=100, mean=0.96, weight=0.7, fold_weights=(0.6, 0.8)
        ),
        Member(model="knn", params={}, rows=None, mean=0.95, weight=0.3, fold_weights=(0.4, 0.2)),
    )
    run = runs("multiclass")
    run = replace(run, result=replace(run.result, model="auto", fitted={}, blend=members))
    assert picture(run, "blend") == snapshot.use_extension(TextFile)
    assert "A blend of svm 70%, knn 30%." in picture(run, "overview")
    assert "Stopped early" not in picture(run, "overview")


def test_a_blend_says_what_was_only_tried_and_what_was_refitted(runs):
    more = {"refit_share": 0.5, "refit_params": {"max_iter": 400}}
    member = Member(model="svm", params={}, rows=None, mean=0.9, weight=1, fold_weights=(), **more)
    trials = (
        Trial(params={"model": "svm"}, mean=0.9, folds=(0.9, 0.9)),
        Trial(params={"model": "lightgbm"}, mean=None, folds=(0.8, None)),
    )
    run = runs("multiclass")
    run = replace(run, result=replace(run.result, model="auto", blend=(member,), search=trials))
    assert "Unranked: 1 booster that got only the first folds" in picture(run, "search")
    assert "refitted with max_iter=400" in picture(run, "blend")


def test_each_view_has_a_snapshot():
    pictured = {"blend", *" ".join(PICTURES.values()).split()}
    assert pictured == {name for name, view in result_views().items() if is_about_trust(view)}


@pytest.mark.sweep
@pytest.mark.parametrize("name", RUNS)
def test_every_view_draws_or_says_why_not(runs, name):
    run, refused = runs(name), set()
    for view in filter(is_about_trust, views_for(run.result)):
        try:
            assert "nan" not in plain(view.draw(run)).split()
        except InputError:
            refused.add(view.name)
    assert refused == ({"assumptions"} if name == "tiny-test" else set())


@pytest.mark.parametrize("name", RUNS)
def test_the_overview_fits_a_small_screen_however_many_alerts_there_are(runs, name):
    run = runs(name)
    many = [Alert(code="skew", severity=Severity.DANGER, message="long words " * 30)] * 9
    crowded = replace(run, result=replace(run.result, alerts=(*run.result.alerts, *many)))
    assert len(picture(run, "overview").splitlines()) <= HEIGHT
    assert len(picture(crowded, "overview").splitlines()) <= HEIGHT
    assert "more alerts" in picture(crowded, "overview")
    assert len(headline(run.result, WIDTH)) <= WIDTH


def test_many_warnings_leave_the_residual_plot_legible_on_a_small_screen(runs):
    run = runs("regression")
    many = [Alert(code="skew", severity=Severity.WARNING, message="long words " * 10)] * 9
    run = replace(run, result=replace(run.result, alerts=tuple(many)), room="small")
    left = [line[:12] for line in picture(run, "overview").splitlines()]
    assert sum("│" in line or "┤" in line for line in left) >= 6


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("room", ["usual", "large"])
def test_each_pane_of_the_overview_has_content_and_opens_a_view(runs, name, room):
    run = replace(runs(name), room=room)
    tiles = [tile for row in find_view("overview", run.result).panes(run) for tile in row]
    assert {"Scores", "Folds", "Verdict", "What matters"} < {tile.title for tile in tiles}
    for tile in tiles:
        assert tile.blocks()
        assert find_view(tile.view, run.result)


@pytest.mark.parametrize("view", ["confusion", "report", "roc", "precision-recall", "calibration"])
def test_a_view_says_which_rows_it_shows(runs, view):
    assert "out of fold" in picture(runs("binary"), view)
    assert "test set" in picture(runs("binary-test"), view)
    assert "out of fold" not in picture(runs("binary-test"), view)


def test_the_threshold_stays_out_of_fold_once_the_test_set_is_open(runs):
    tally = stop_at(runs("binary-test"), SAVED).tally
    assert tally.tp + tally.fp + tally.fn + tally.tn == runs("binary-test").result.rows.train


def test_a_tuned_score_says_that_it_was_chosen_on_those_folds(runs):
    for view in ("overview", "folds", "search"):
        assert "chosen on these folds" in " ".join(picture(runs("multiclass"), view).split())


def test_each_step_of_the_threshold_changes_the_matrix_until_the_curve_ends(runs):
    run, at, flagged = runs("binary"), SAVED, []
    while (further := step(run, at, 1)) != at:
        at = further
        flagged.append(stop_at(run, at).tally.tp + stop_at(run, at).tally.fp)
    assert flagged == sorted(set(flagged))
    assert flagged[-1] == run.result.rows.train


def test_a_wrong_view_or_choice_is_refused_with_the_right_ones(runs):
    run = runs("multiclass")
    with pytest.raises(InputError, match='Did you mean "confusion"'):
        picture(run, "confusoin")
    with pytest.raises(InputError, match=r"does not apply to this run.*overview"):
        picture(run, "qq")
    with pytest.raises(InputError, match='Did you mean "setosa"'):
        picture(run, "roc", label="setos")
    with pytest.raises(InputError, match='no choice "feature"'):
        picture(run, "roc", feature="x")
    with pytest.raises(InputError, match="not a threshold"):
        picture(runs("binary"), "threshold", at="7")


def test_progress_names_the_models_when_they_differ():
    tried = (Candidate("svm", {"C": 2}), Candidate("knn", {"p": 1}))
    recent = tuple(CandidateScore(candidate=one, scores=(0.8,), mean=0.8) for one in tried)
    text = plain(standings_view(State(status=Status.RUNNING, recent=recent), "ROC AUC"))
    assert "svm C=2" in text and "knn p=1" in text


def test_progress(snapshot):
    first, second, third = (Candidate("svm", {"tol": 1, "C": value}) for value in (0.1, 1, 10))
    best = CandidateScore(candidate=first, scores=(0.81, 0.84, 0.78), mean=0.81)
    failed = CandidateScore(
        candidate=second, scores=(None,), mean=None, error="It ran out of time."
    )
    state = State(
        status=Status.RUNNING,
        fitting=(RunningFit(third, (1, 2)), RunningFit(third, (1, 3))),
        best=best,
        recent=(best, failed, CandidateScore(candidate=third, scores=(0.8, 0.9), mean=0.85)),
    )
    assert fitting_line(state) == "Fitting svm tol=1, C=10 on fold 3 inside fold 2, and 1 more"
    assert fitting_line(state, on_folds=False) == "Fitting svm tol=1, C=10, and 1 more"
    assert plain(standings_view(state, "ROC AUC", fixed=["tol"])) + "\n" == snapshot.use_extension(
        TextFile
    )


@pytest.mark.parametrize("view", ["roc", "precision-recall", "calibration"])
def test_curves_of_only_some_classes_say_so(runs, view):
    assert "hardest 6" in picture(runs("letters"), view)


def test_a_long_alert_is_cut_between_words_to_two_lines(runs):
    run = runs("binary")
    alert = Alert(code="skew", severity=Severity.INFO, message="a_rather_long_column_name " * 9)
    lines = picture(replace(run, result=replace(run.result, alerts=(alert,))), "overview")
    assert lines.splitlines()[-2].startswith("i ") and lines.endswith("column_name…\n")
