import math
import os
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import sklearn
from markdown_it import MarkdownIt

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.exports.report import sections
from foldwise.exports.report.write import report
from foldwise.runs.jobs.control import run_here
from foldwise.runs.store.root import Store
from foldwise.views.result_view import find_view
from foldwise.views.stored import run_context

NAMES = ["<i>w</i> [kg]", "a|b *c* `d`", "$x^$ & [e](f)"]
CLASSES = ["<b>no</b>", "```yes"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("private-folder")


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, 3)).round(3), columns=NAMES)
    frame["who"] = [f"Person {n:03}" for n in range(80)]
    frame["y"] = np.where(frame[NAMES[0]] + random.normal(size=80) > 0, *CLASSES)
    return frame


def train(folder, frame, **options):
    file = folder / "table.csv"
    frame.to_csv(file, index=False)
    spec = make_spec({"file": str(file), "folds": 3, **options})
    return run_here(Store(folder / "store"), read_table(file), spec)


@pytest.fixture(scope="module")
def run(folder, frame):
    return train(folder, frame, target="y", grid={"C": [0.1, 1]})


@pytest.fixture(scope="module")
def page(run):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sections, "_QUICK_RUN_SECONDS", -1)
        return report(run)


@pytest.fixture
def slow(monkeypatch):
    """Count every run as slow, however fast this machine is."""
    monkeypatch.setattr(sections, "_QUICK_RUN_SECONDS", -1)


def test_the_page_holds_results_charts_data_choices_alerts_and_versions(page):
    parsed = Page(page)
    assert parsed.tags.count("svg") >= 4
    for part in ("ROC AUC", "baseline", "false positive rate", "Alerts", sklearn.__version__):
        assert part in parsed.texts
    for part in ("left out: identifier", "StandardScaler()", "foldwise train table.csv"):
        assert part in "".join(parsed.texts)


def test_the_page_needs_no_other_file_and_has_no_id_twice(page):
    parsed = Page(page)
    links = [value for name, value in parsed.attributes if name.endswith(("href", "src"))]
    ids = [value for name, value in parsed.attributes if name == "id"]
    assert {link.removeprefix("#") for link in links} <= set(ids)
    assert len(ids) == len(set(ids))
    assert not {"script", "link", "img"} & set(parsed.tags)


def test_names_and_labels_stay_text_in_the_page(page):
    parsed = Page(page)
    assert {*NAMES, *CLASSES} <= set(parsed.texts)
    assert "<i>" not in page
    assert "<b>no" not in page


def test_names_and_labels_stay_text_in_markdown(run, slow):
    rendered = MarkdownIt().enable("table").render(report(run, "markdown"))
    parsed = Page(rendered)
    assert {*NAMES, *CLASSES, "Versions"} <= set(parsed.texts)
    assert not {"i", "b", "em", "a"} & set(parsed.tags)
    assert any("false positive rate" in text and "┤" in text for text in parsed.texts)


def test_a_report_gives_away_no_rows_no_folders_and_no_test_scores(run, page):
    assert "Person 0" not in page
    assert "private-folder" not in page
    assert "test set sealed" in page
    assert (run.result().test, run.looks()) == (None, 0)


def test_a_slow_view_is_named_until_it_has_been_looked_at(run, slow):
    command = f"foldwise show {run.id} --view importance"
    assert command in report(run, "markdown")
    find_view("importance", run.result()).draw(run_context(run))
    assert command not in report(run, "markdown")


@pytest.mark.sweep
@pytest.mark.parametrize(
    "options",
    [
        {"target": NAMES[0], "model": "lasso"},
        {"target": NAMES[1], "bin_target": "-0.5,0.5", "model": "tree"},
        {"target": "y", "model": "auto", "budget": 3},
    ],
)
def test_every_kind_of_run_has_a_whole_report(folder, frame, options, monkeypatch):
    monkeypatch.setattr(sections, "_QUICK_RUN_SECONDS", math.inf)
    written = report(train(folder, frame, **options))
    assert Page(written).tags.count("svg") >= 4
    for unwanted in ("Slow to compute", "Person 0", "<i>"):
        assert unwanted not in written


@pytest.mark.sweep
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_reads_the_page_as_it_was_written(page, tmp_path):
    (file := tmp_path / "report.html").write_text(page, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["chromium", *flags, f"--user-data-dir={tmp_path}", "--dump-dom", file.as_uri()]
    seen = Page(subprocess.run(command, capture_output=True, check=True).stdout.decode())
    assert seen.tags.count("svg") == page.count("<svg")
    assert {*NAMES, *CLASSES} <= set(seen.texts)
