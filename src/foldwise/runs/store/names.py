"""The names that a run can be given."""

from pathlib import Path

from foldwise.errors import InputError
from foldwise.runs.store.comparisons import find_comparison
from foldwise.runs.store.files import names_in
from foldwise.runs.store.run import StoredRun

LAST = "last"


def check_name(root: Path, name: str | None, run_id: str | None = None) -> None:
    """Raise an InputError if the name already stands for a run other than `run_id`."""
    if not name:
        return
    if name == LAST:
        raise InputError(f'"{LAST}" always means the latest run. Choose another name.', "name")
    if find_comparison(root, name):
        raise InputError(f'"{name}" is the id of a comparison. Choose another name.', "name")
    for other in names_in(root / "runs"):
        if other != run_id and name in (other, StoredRun(root / "runs" / other).name):
            advice = "Choose another name, or rename or delete that run."
            raise InputError(f'Run {other} is already called "{name}". {advice}', "name")
