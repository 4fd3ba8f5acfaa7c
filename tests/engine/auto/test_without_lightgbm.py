"""A machine with no OpenMP runtime, on which LightGBM is installed and cannot be loaded."""

import pytest

from foldwise.engine.models import entry
from foldwise.errors import RunError


@pytest.fixture(autouse=True)
def unloadable(monkeypatch):
    def refuse(name):
        raise OSError("libgomp.so.1: cannot open shared object file")

    monkeypatch.setattr(entry, "import_module", refuse)
    monkeypatch.setattr(entry, "_import_failure", entry._import_failure.__wrapped__)


def test_auto_does_without_and_says_so_once(run_training, mixed):
    result = run_training(
        mixed(), target="y", model="auto", budget=1e6, folds=2, stop_after=7
    ).result
    tried = {trial.params["model"] for trial in result.search}
    assert "gradient-boosting" in tried and "lightgbm" not in tried
    assert [alert.code for alert in result.alerts if "libgomp" in alert.message] == [
        "library-missing"
    ]


def test_the_model_itself_fails_with_the_cause_and_the_cure(run_training, mixed):
    with pytest.raises(RunError, match=r"LightGBM cannot be loaded \(libgomp.*brew install libomp"):
        run_training(mixed(), target="y", model="lightgbm")
