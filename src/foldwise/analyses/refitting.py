"""A stored run's model, fitted again where another scikit-learn might misread the stored one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.errors import StoreError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.files import make_folder, replacing
from foldwise.runs.store.header import installed_versions
from foldwise.runs.store.pickles import read_model, write_model
from foldwise.runs.store.run import StoredRun

REFITS = "refits"


class PlainRunner:
    """Performs each unit at once, in this process, and records nothing."""

    def __init__(
        self, perform: Callable[[Unit, Callable[[Candidate], None]], tuple[Outcome, ...]]
    ) -> None:
        self._perform = perform

    def expect(self, fits: int) -> None:
        pass

    def cores(self) -> int:
        return 1

    def spent(self) -> float:
        return 0.0

    def save_early(self, findings: Callable[[], Any]) -> None:
        pass

    def run(self, units: Sequence[Unit]) -> Iterator[tuple[Unit, tuple[Outcome, ...]]]:
        return ((unit, self._perform(unit, lambda _: None)) for unit in units)


def refitted(run: StoredRun) -> Any:
    """Return the model as this scikit-learn fits it, from an earlier refit if there was one."""
    path = run.folder / REFITS / f"scikit-learn-{installed_versions()['scikit-learn']}.joblib"
    with suppress(StoreError):
        return read_model(path)
    with ignoring_warnings():
        model = run.analysis.refit(run)
    with suppress(StoreError, OSError):  # a read-only store can still predict
        make_folder(path.parent, parents=False)
        with replacing(path) as draft:
            write_model(draft, model)
    return model
