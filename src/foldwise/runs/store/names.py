"""The names that a run can be given."""

from pathlib import Path

from foldwise.errors import InputError, StoreError
from foldwise.runs.store.files import names_in
from foldwise.runs.store.header import HEADER, read_header

LAST = "last"


def _name_of(folder: Path) -> str | None:
    """Return the name of the run in a folder. A damaged run has none."""
    try:
        return read_header(folder / HEADER).name
    except StoreError:
        return None


def check_name(root: Path, name: str | None, run_id: str | None = None) -> None:
    """Raise an InputError if the name already stands for a run other than `run_id`."""
    if not name:
        return
    if name == LAST:
        raise InputError(f'"{LAST}" always means the latest run. Choose another name.', "name")
    if f"{name}.json" in names_in(root / "comparisons"):
        raise InputError(f'"{name}" is the id of a comparison. Choose another name.', "name")
    for other in names_in(root / "runs"):
        if other != run_id and name in (other, _name_of(root / "runs" / other)):
            advice = "Choose another name, or rename or delete that run."
            raise InputError(f'Run {other} is already called "{name}". {advice}', "name")
