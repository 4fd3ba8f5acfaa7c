"""The files that a path stands for. Imports nothing heavy."""

import glob
import os
import re
from collections import Counter
from pathlib import Path

from foldwise.datasets.location import is_url, split_table
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.errors import InputError

_NO_TABLES = (".md", ".pdf", ".py", ".ipynb", ".toml", ".png", ".jpg", ".crc", ".log")


def is_pattern(file: str) -> bool:
    """Return whether a path has wildcards, and is not itself the name of a file."""
    file = split_table(file)[0]
    if is_url(file):
        return False
    return bool(re.search(r"[*?\[]", file)) and not os.path.exists(_path(file))  # noqa: PTH110


def absolute(file: str) -> str:
    """Return a file, folder or pattern so that it holds in any working folder."""
    path = _path(file)
    is_sample = file in SAMPLES and not path.is_file()
    # Path raises for a name too long or forbidden.
    exists = os.path.exists(_path(split_table(file)[0]))  # noqa: PTH110
    return str(path.absolute()) if not is_sample and (exists or is_pattern(file)) else file


def _path(file: str) -> Path:
    return Path(file).expanduser() if file.startswith("~/") else Path(file)


def files_in(file: str) -> list[str]:
    """Return the files that a path stands for: itself, a pattern's, or a folder's like files.

    They are in the order of their names, with 2 before 10.
    """
    path = Path(absolute(file))
    if is_pattern(file):
        pattern = str(path) if file.startswith("~/") else file
        # A folder on the way may have brackets in its own name.
        root = next(folder for folder in Path(pattern).parents if os.path.isdir(folder))  # noqa: PTH112
        rest = os.path.relpath(pattern, root)
        found = [root / name for name in glob.glob(rest, root_dir=root)]  # noqa: PTH207
        found = [each for each in found if each.is_file()]
        if not found:
            raise InputError(f"No file matches {file}. Check the name.", "file")
    elif file not in SAMPLES and file != "-" and file and os.path.isdir(path):  # noqa: PTH112
        found = _like_files(path)
    else:
        return [file]
    return sorted(map(str, found), key=_natural)


def _like_files(folder: Path) -> list[Path]:
    try:
        files = [each for each in sorted(folder.iterdir()) if each.is_file()]
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be read: {error.strerror}.", "file") from None
    files = [each for each in files if not each.name.startswith((".", "_", "~$"))]
    files = [each for each in files if each.suffix.lower() not in _NO_TABLES]
    if not files:
        raise InputError(f"{folder} is a folder with no table in it. Name a file.", "file")
    [(usual, _)] = Counter(each.suffix.lower() for each in files).most_common(1)
    return [each for each in files if each.suffix.lower() == usual]


def _natural(name: str) -> list[str]:
    return [part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
