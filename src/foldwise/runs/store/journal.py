"""The record of finished units, from which an unfinished run continues.

It is one file that only grows. Each entry has a checksum, so a partly written entry and all
later ones are dropped, and their work is done again. The checksum covers the engine's source, so
entries from another release are dropped too.
"""

from __future__ import annotations

import pickle
import struct
import zlib
from pathlib import Path

from foldwise.engine.units import Outcome, Unit
from foldwise.runs.store.files import private, reading, writing
from foldwise.runs.store.header import engine_digest

_HEAD = struct.Struct("<24sQI")  # the unit's key, the entry's length, its checksum


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._places: dict[bytes, list[tuple[int, int]]] = {}
        with writing(path):
            self._file = open(path, "a+b", buffering=0, opener=private)  # noqa: SIM115
            self._file.truncate(self._scan())

    def recall(self, unit: Unit) -> list[Outcome]:
        """Return what is recorded of a unit, which may be part of it."""
        latest: dict[str, Outcome] = {}
        for start, length in self._places.get(unit.key.encode(), []):
            with reading(self._path), self._path.open("rb") as file:
                file.seek(start)
                latest |= {one.candidate.key: one for one in pickle.loads(file.read(length))}
        return list(latest.values())

    def record(self, unit: Unit, outcomes: list[Outcome]) -> None:
        key, entry = unit.key.encode(), pickle.dumps(outcomes, pickle.HIGHEST_PROTOCOL)
        with writing(self._path):
            for part in (_HEAD.pack(key, len(entry), _checksum(key, entry)), entry):
                rest = memoryview(part)
                while rest:
                    rest = rest[self._file.write(rest) :]
        self._places.setdefault(key, []).append((self._file.tell() - len(entry), len(entry)))

    def close(self) -> None:
        self._file.close()

    def _scan(self) -> int:
        """Index the valid entries, and return the offset at which they end."""
        end, size = 0, self._path.stat().st_size
        with self._path.open("rb") as file:
            while end + _HEAD.size <= size:
                key, length, checksum = _HEAD.unpack(file.read(_HEAD.size))
                start = end + _HEAD.size
                if not 0 < length <= size - start or _checksum(key, file.read(length)) != checksum:
                    break
                self._places.setdefault(key, []).append((start, length))
                end = start + length
        return end


def _checksum(key: bytes, entry: bytes) -> int:
    return zlib.crc32(entry, zlib.crc32(key + engine_digest().encode()))
