"""The files, folders and samples that a half-typed path could mean."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.text.numbers import byte_size
from foldwise.text.repeatable import REPEATABLE

_MOST = 300
_TABLES = {".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}
_TABLES |= {".feather", ".arrow", ".jsonl", ".ndjson", ".json", ".arff"}
_TABLES |= {".gz", ".bz2", ".xz", ".zip", ".zst"}


@dataclass(frozen=True)
class Place:
    text: str
    """What to type to get there. A folder ends in a slash."""
    label: str
    kind: str
    detail: str = ""


def places(typed: str, recent: Sequence[str] = ()) -> list[Place]:
    """Return what starts with `typed`. For nothing: recent files, this folder and the samples."""
    samples = [
        Place(name, name, "sample", sample.description)
        for name, sample in SAMPLES.items()
        if name.startswith(typed.casefold())
    ]
    files, folders = _listing(typed)
    if typed:
        return [*files, *samples, *folders]
    known = [Place(file, Path(file).name, "recent", shortened(file)) for file in recent]
    return [*known, *files, *samples, *folders]


def completion(typed: str) -> str:
    """Return `typed`, continued for as long as all that it could mean agree."""
    texts = [place.text for place in places(typed) if place.label != "../"]
    shared = os.path.commonprefix(texts)  # noqa: RUF071 - letter by letter is what completes
    return shared if len(shared) >= len(typed) else typed


def located(file: str | None) -> str | None:
    """Return a sample's name as it is, and a path so that it holds from any folder."""
    if file is None or (file in SAMPLES and not Path(file).is_file()):
        return file
    if REPEATABLE.get():  # A demo never leaves its folder, whose name differs each time.
        return file
    try:
        return str(Path(file).expanduser().absolute())
    except RuntimeError:  # no such user: reading says that there is no such file
        return file


def shortened(file: str) -> str:
    """Return a path from the working folder, if it lies under it."""
    path = Path(file)
    with suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return file


def _listing(typed: str) -> tuple[list[Place], list[Place]]:
    """Return files and folders. Files unlike tables, and hidden ones, must be asked for."""
    folder, slash, start = typed.rpartition("/")
    folder += slash
    files: list[Place] = []
    folders = [] if start else [Place(_parent(folder), "../", "folder")]
    try:
        entries = sorted(os.scandir(Path(folder).expanduser()), key=lambda e: e.name.casefold())
    except (OSError, RuntimeError, ValueError):
        return [], []
    for entry in entries:
        name = entry.name
        hidden = name.startswith(".") and not start
        if hidden or not name.casefold().startswith(start.casefold()):
            continue
        with suppress(OSError):
            if entry.is_dir():
                folders.append(Place(f"{folder}{name}/", f"{name}/", "folder"))
            elif start or Path(name).suffix.lower() in _TABLES:
                files.append(Place(folder + name, name, "file", byte_size(entry.stat().st_size)))
        if len(files) + len(folders) >= _MOST:
            break
    return files, folders


def _parent(folder: str) -> str:
    above = os.path.normpath(f"{folder}..") if folder != "~/" else str(Path.home().parent)
    return "" if above == "." else above.rstrip("/") + "/"
