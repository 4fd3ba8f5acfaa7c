"""Paths: suggesting files, folders and samples as one is typed, and normalising it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from foldwise.datasets.location import is_url, without_password
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.text.numbers import byte_size
from foldwise.text.repeatable import REPEATABLE

_MOST = 300
_TABLES = {".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}
_TABLES |= {".feather", ".arrow", ".jsonl", ".ndjson", ".json", ".arff"}
_TABLES |= {".db", ".sqlite", ".sqlite3", ".duckdb", ".ddb", ".rds", ".rda", ".rdata"}
_TABLES |= {".dta", ".sav", ".zsav", ".sas7bdat", ".xpt"}
_TABLES |= {".gz", ".bz2", ".xz", ".zip", ".zst"}


@dataclass(frozen=True)
class Suggestion:
    text: str
    """The path that choosing this suggestion enters. A folder ends in a slash."""
    label: str
    kind: str
    detail: str = ""


def suggestions(typed: str, recent: Sequence[str] = ()) -> list[Suggestion]:
    """Return the paths and samples that start with `typed`, and recent files if it is empty."""
    samples = [
        Suggestion(name, name, "sample", sample.description)
        for name, sample in SAMPLES.items()
        if name.startswith(typed.casefold())
    ]
    files, folders = _listing(typed)
    if typed:
        return [*files, *samples, *folders]
    known = [Suggestion(file, Path(file).name, "recent", relative_path(file)) for file in recent]
    return [*known, *files, *samples, *folders]


def completion(typed: str) -> str:
    """Return `typed`, extended to the longest prefix that all its suggestions share."""
    texts = [each.text for each in suggestions(typed) if each.label != "../"]
    shared = os.path.commonprefix(texts)  # noqa: RUF071 - completion works by character
    return shared if len(shared) >= len(typed) else typed


def absolute_path(file: str) -> str:
    """Return the absolute path of a file. A sample's name is returned unchanged."""
    if file in SAMPLES and not Path(file).is_file():
        return file
    if is_url(file := without_password(file)):
        return file
    if REPEATABLE.get():  # A demo's temporary folder has a new name each time.
        return file
    try:
        return str(Path(file).expanduser().absolute())
    except RuntimeError:  # no such user: reading says that there is no such file
        return file


def relative_path(file: str) -> str:
    """Return the path relative to the working folder if it is inside it, or else unchanged."""
    path = Path(file)
    with suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return file


def _listing(typed: str) -> tuple[list[Suggestion], list[Suggestion]]:
    """Return matching files and folders. Hidden and non-table files need a typed prefix."""
    folder, slash, start = typed.rpartition("/")
    folder += slash
    files: list[Suggestion] = []
    folders = [] if start else [Suggestion(_parent(folder), "../", "folder")]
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
                folders.append(Suggestion(f"{folder}{name}/", f"{name}/", "folder"))
            elif start or Path(name).suffix.lower() in _TABLES:
                files.append(
                    Suggestion(folder + name, name, "file", byte_size(entry.stat().st_size))
                )
        if len(files) + len(folders) >= _MOST:
            break
    return files, folders


def _parent(folder: str) -> str:
    above = os.path.normpath(f"{folder}..") if folder != "~/" else str(Path.home().parent)
    return "" if above == "." else above.rstrip("/") + "/"
