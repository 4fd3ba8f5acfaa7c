"""A fitted model as a pickle that ends in its own checksum."""

import pickle
from pathlib import Path
from typing import Any

from foldwise.runs.store.files import DamagedError, checksum, reading

_MARK = b"\ncrc32 "
_TRAILER_BYTES = len(_MARK) + 8


def write_model(path: Path, model: Any) -> None:
    # joblib.load reads a plain pickle, which is written many times faster than by joblib.dump.
    with path.open("ab") as file:
        pickle.dump(model, file, protocol=5)
    # Loading stops at the pickle's end, and in one file the two are replaced together.
    trailer = _MARK + checksum(path, path.stat().st_size)
    with path.open("ab") as file:
        file.write(trailer)


def read_model(path: Path, advice: str = "", *, may_lack_checksum: bool = False) -> Any:
    with reading(path), path.open("rb") as file:
        size = file.seek(max(0, path.stat().st_size - _TRAILER_BYTES))
        stored = file.read()
        is_checked = stored.startswith(_MARK) or not may_lack_checksum
        if is_checked and stored != _MARK + checksum(path, size):
            raise DamagedError(f"{path} is damaged: its checksum is wrong. {advice}")
        file.seek(0)
        return pickle.load(file)
