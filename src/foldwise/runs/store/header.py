"""A run's header, written when it is created, and the version of the store's format."""

import hashlib
import platform
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from foldwise import engine
from foldwise.engine.spec import Spec, Task, Value
from foldwise.errors import StoreError
from foldwise.recipe.files import absolute
from foldwise.registry import SUPERVISED
from foldwise.runs.store import migration
from foldwise.runs.store.files import reading

FORMAT = 2
HEADER = "run.json"

_PARTS = ("reading", "recipe", "preparation")
"""The parts of a spec whose options are stored beside its own."""
_LIBRARIES = (
    "foldwise scikit-learn numpy scipy pandas joblib imbalanced-learn lightgbm xgboost xgboost-cpu"
    " catboost duckdb"
)


@dataclass(frozen=True, kw_only=True)
class Header:
    format: int = FORMAT
    created: float
    name: str | None = None
    analysis: str = SUPERVISED
    options: dict[str, Any]
    """The value of every option, defaults included."""
    parameters: dict[str, Value] = field(default_factory=dict)
    """The default of each of the model's parameters."""
    table_name: str
    table: str
    """The table's content hash."""
    test_table: str | None = None
    task: Task | None = None
    target: tuple[str, ...]
    model: str
    metric: str
    split: str = ""
    """A key for the test rows, by which looks at the test set are counted."""
    open_test: bool = False
    """Whether the job opens the test set when it is done."""
    first_format: int | None = None
    """The format that the run began in, if its header has been written again since."""

    @property
    def is_migrated(self) -> bool:
        """Whether the run began in format 1, with no decisions and no checksum on its model."""
        return 1 in (self.format, self.first_format)

    def spec(self) -> Spec:
        if self.format == 1:
            return replace(migration.spec_of(self.options), name=self.name)
        parts = {**dict.fromkeys(_PARTS, self.options), "name": self.name}
        return msgspec.convert(self.options | parts, Spec)

    def with_spec(self, spec: Spec) -> "Header":
        return replace(
            self,
            format=FORMAT,
            first_format=self.first_format or self.format,
            name=spec.name,
            options=stored_options(spec),
        )


@dataclass(frozen=True)
class _Versioned:
    format: int


def stored_options(spec: Spec) -> dict[str, Any]:
    """Return a spec for a header, with paths that hold in any working folder."""
    spec = replace(spec, name=None, file=None if spec.file == "-" else spec.file)
    spec = replace(spec, test_file=None if spec.test_file == "-" else spec.test_file)
    encoded = msgspec.json.encode(spec.with_paths(absolute))
    options: dict[str, Any] = msgspec.json.decode(encoded)
    parts = [options.pop(part) for part in _PARTS]
    return options | {name: value for part in parts for name, value in part.items()}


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


@cache
def engine_digest() -> str:
    """Return a digest of the engine's and the analyses' source, which keys all that is cached."""
    digest, folder = hashlib.sha256(), Path(engine.__file__).parent
    for path in sorted([*folder.rglob("*.py"), *folder.with_name("analyses").rglob("*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:8]
