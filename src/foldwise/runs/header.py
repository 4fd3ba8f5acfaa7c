"""What is settled when a run is created, and the version of the store's format."""

import platform
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from foldwise.engine.spec import Spec, Task
from foldwise.errors import StoreError
from foldwise.runs.files import reading

FORMAT = 1

_LIBRARIES = (
    "foldwise scikit-learn numpy scipy pandas joblib imbalanced-learn lightgbm xgboost xgboost-cpu"
)


@dataclass(frozen=True, kw_only=True)
class Header:
    format: int = FORMAT
    created: float
    name: str | None = None
    options: dict[str, Any]
    """The spec, under the names of a spec file."""
    table_name: str
    table: str
    """The table's content hash."""
    test_table: str | None = None
    task: Task
    target: tuple[str, ...]
    model: str
    metric: str
    split: str
    """What looks at the test set are counted by."""
    open_test: bool = False
    """Whether the job opens the test set when it is done."""


@dataclass(frozen=True)
class _Versioned:
    format: int


def stored_options(spec: Spec) -> dict[str, Any]:
    """Return a spec for a header, with paths that hold in any working folder."""
    from foldwise.engine.options import options_of

    def located(file: str | None) -> str | None:
        if file is None or file == "-":
            return None
        path = Path(file).expanduser()
        return str(path.absolute()) if path.is_file() else file

    file, test_file = located(spec.file), located(spec.test_file)
    return options_of(replace(spec, name=None, file=file, test_file=test_file))


def read_versioned(path: Path) -> bytes:
    """Return a JSON file's bytes, once its format is known to be one that we read."""
    with reading(path):
        content = path.read_bytes()
        found = msgspec.json.decode(content, type=_Versioned).format
    if found > FORMAT:
        raise StoreError(
            f"{path.parent} has format version {found}, from a newer foldwise; this one reads "
            f"up to version {FORMAT}. Upgrade foldwise to open it."
        )
    return content


def read_header(path: Path) -> Header:
    with reading(path):
        return msgspec.json.decode(read_versioned(path), type=Header)


@cache
def installed_versions() -> dict[str, str]:
    """Return the versions of Python and of the libraries that a fitted model depends on."""
    from importlib.metadata import distributions

    versions = {"python": platform.python_version()}
    for name in _LIBRARIES.split():
        if found := next(iter(distributions(name=name)), None):
            versions[name] = found.version
    return versions
