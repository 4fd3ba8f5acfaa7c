"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import chardet

from foldwise.datasets.origin import Origin
from foldwise.datasets.table import Note
from foldwise.errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_EVIDENCE_BYTES = 2**16
_TERMINAL_CODES = b"\a\b\x1a\x1b"
_PLAIN = bytes(range(32, 127)) + b"\t\n\r"


def find_encoding(origin: Origin, given: str | None) -> tuple[str, list[Note]]:
    """Return the file's encoding, with a note if it was guessed."""
    if given:
        try:
            "".encode(given)
            return codecs.lookup(given).name, []
        except LookupError:
            raise InputError(
                f'"{given}" is no encoding. Try utf-8, cp1252, latin-1 or shift_jis.', "encoding"
            ) from None
    evidence = _evidence(origin)
    found: str | None = "utf-8"
    if evidence.translate(None, _PLAIN):
        found = chardet.detect(evidence, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(
            f"{origin.name} is a binary file, not a table. foldwise reads CSV and other text, "
            "Excel, ODS, Parquet, Feather, JSON Lines and ARFF.",
            "file",
        )
    encoding = codecs.lookup(found).name
    usual = encoding.startswith("utf-8")
    message = f"The text is read as {'UTF-8' if usual else encoding}."
    return encoding, [Note(message=message, option="encoding", routine=usual)]


def _evidence(origin: Origin) -> bytes:
    """Return the file's start, and if that is ASCII, the first stretch that is not."""
    stream = origin.open()
    evidence = stream.read(_EVIDENCE_BYTES)
    while evidence.isascii() and b"\0" not in evidence and (block := stream.read(2**20)):
        if not block.isascii() and (found := re.search(rb"[\x80-\xff]", block)):
            evidence += (block[found.start() :] + stream.read(4))[:_EVIDENCE_BYTES]
    # A short file with colour codes in it would otherwise be taken for a binary one.
    return evidence if b"\0" in evidence[:4] else evidence.translate(None, _TERMINAL_CODES)


@contextmanager
def open_text(origin: Origin, encoding: str) -> Iterator[TextIO]:
    """Open the file from its start, with every line end as a line feed."""
    try:
        yield io.TextIOWrapper(origin.open(), "utf-8-sig" if encoding == "utf-8" else encoding)
    except UnicodeError as error:
        raise InputError(
            f"{origin.name} is not all {encoding} text ({getattr(error, 'reason', error)}). Name "
            "its encoding with --encoding, such as cp1252 or latin-1, or save it as UTF-8.",
            "encoding",
        ) from None
