"""No number crashes a command, a view or an export, and a refusal names the column."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.profile import profile
from foldwise.errors import InputError, RunError
from foldwise.exports.formats import FORMATS
from foldwise.registry import find_analysis
from foldwise.runs.store.root import Store
from foldwise.views.blocks import View
from foldwise.views.explore.column_preview import preview_column
from foldwise.views.explore.pages import Choices, Listing, PairGrid
from foldwise.views.explore.tabs import TABS
from foldwise.views.result_view import views_for
from foldwise.views.text import plain

pytestmark = pytest.mark.filterwarnings("ignore")
ROWS = 60


def one_cell(value, row=5):
    return lambda column: column.mask(column.index == row, value)


CHANGES = {
    "no-data": one_cell(-3.4028235e38),
    "1e300": one_cell(1e300),
    "1e35": one_cell(9e35),
    "1e35 in training": one_cell(-9e35, row=1),
    "all 1e50": lambda column: column * 1e50,
    "all 1e300": lambda column: column * 1e300,
    "all 1e-30": lambda column: column * 1e-30,
    "all 1e-160": lambda column: column * 1e-160,
    "all 1e-311": lambda column: column * 1e-311,
    "last digit": lambda column: 1 + column.round() * 2.0**-52,
}
QUICK = [("1e35 in training", "y")]
CASES = [
    pytest.param(change, name, marks=[] if (change, name) in QUICK else [pytest.mark.sweep])
    for change in CHANGES
    for name in ("b", "y")
]


def table(change=None, name="b"):
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, ROWS))
    frame = pd.DataFrame({"a": a, "b": b, "c": random.choice(list("xyz"), ROWS)})
    frame["y"] = 9 + a + b + noise
    return frame.assign(**{name: CHANGES[change](frame[name])}) if change else frame


def explore(frame, target):
    foldwise.describe(frame, target=target).to_dict()
    found = profile(read_table(frame), make_spec({"target": target}))
    for tab in TABS:
        page = tab.page(found, Choices())
        if isinstance(page, Listing):
            views = [View("", (page.grid,)), *(entry.draw() for entry in page.entries)]
        else:
            views = [View("", (page.matrix,)) if isinstance(page, PairGrid) else page]
        assert all(plain(view) for view in views)
    assert all(plain(preview_column(found.table, name, found.targets).view) for name in frame)


def use(run, frame, folder, skipped=()):
    for view in views_for(Store().find(run.id).result()):
        if view.name in skipped:
            continue
        with suppress(InputError):  # a view may say why it has nothing to show
            assert run.view(view.name, against=run if view.paired else None)
    for kind in find_analysis("supervised").exports:
        form = FORMATS[kind]
        run.export(kind, folder / f"exported{form.suffix}", force=True)
    assert len(run.predict(frame)) == ROWS


@pytest.mark.parametrize(("change", "name"), CASES)
def test_every_view_and_export_takes_an_extreme_column(tmp_path, change, name):
    frame = table(change, name)
    explore(frame, None)
    try:
        explore(frame, "y")
        run = foldwise.train(frame, target="y", task="regression", folds=2, jobs=1, test=True)
    except InputError as error:
        assert change.startswith("all") and '"y"' in str(error)
    else:
        use(run, frame, tmp_path, skipped=("bias-variance",))  # a hundred fits for each case


@pytest.mark.sweep
@pytest.mark.parametrize("change", ["1e35 in training", "all 1e50", "all 1e-311"])
def test_every_classifier_takes_an_extreme_feature(tmp_path, change):
    frame = table(change).assign(y=table().y > 9)
    explore(frame, "y")
    runs = foldwise.compare(frame, target="y", folds=2, jobs=1).runs
    assert all(run.to_dict()["cv"] for run in runs.values())
    use(runs["logistic"], frame, tmp_path)


@pytest.mark.sweep
def test_every_regressor_and_auto_take_an_extreme_target(tmp_path):
    frame = table("all 1e50", "y")
    runs = foldwise.compare(frame, target="y", folds=2, jobs=1).runs
    assert all(run.to_dict()["cv"] for run in runs.values())
    for run in (runs["tree"], foldwise.auto(frame, target="y", budget=2, jobs=1)):
        use(run, frame, tmp_path)


def test_an_overflow_names_a_column_that_is_extreme_throughout():
    with pytest.raises(RunError, match='of "b"'):
        foldwise.train(table("all 1e50"), target="y", poly=4, folds=2, jobs=1)


def test_a_huge_cell_is_missing_and_is_named(tmp_path):
    table("1e300").to_csv(path := tmp_path / "huge.csv", index=False)
    read = read_table(path)
    assert np.flatnonzero(read.frame.b.isna()).tolist() == [5]
    [note] = [note for note in read.notes if note.column == "b"]
    assert "1e+300 in row 6" in note.message


def test_a_column_that_is_huge_throughout_is_learned_from_and_predicted():
    options = {"target": "y", "folds": 2, "jobs": 1}
    usual = foldwise.train(table(), **options).predict(table().head(1))
    huge = foldwise.train(table("all 1e50"), **options).predict(table("all 1e50").head(1))
    assert huge.prediction.item() == pytest.approx(usual.prediction.item())


@pytest.mark.parametrize("options", [{"target_transform": "log"}, {"model": "tree", "poly": 2}])
def test_an_overflow_names_the_cell(options):
    with pytest.raises(RunError, match=r'9e\+35, in row 6 of "b"'):
        foldwise.train(table("1e35"), target="y", folds=2, jobs=1, test_size=0, **options)
