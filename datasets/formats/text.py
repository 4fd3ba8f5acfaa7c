"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from foldwise.datasets.source.byte_source import ByteSource
from foldwise.datasets.table import Note
from foldwise.errors import InputError
from foldwise.text.wording import quoted

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# With Big5 or cp1250 among these, real cp1252 files are misread.
_ENCODINGS = [*_UNICODE, "cp1252", "cp1251", "cp932", "gb18030"]
_EVIDENCE_BYTES = 2**16
_TERMINAL_CODES = b"\a\b\x1a\x1b"
_PLAIN = bytes(range(32, 127)) + b"\t\n\r"


def find_encoding(origin: ByteSource, given: str | None) -> tuple[str, list[Note]]:
    """Return the file's encoding, with a note if it was guessed."""
    if given:
        try:
            "".encode(given)
            return codecs.lookup(given).name, []
        except LookupError:
            raise InputError(
                f'"{given}" is not an encoding. Try utf-8, cp1252, latin-1 or shift_jis.',
                "encoding",
            ) from None
    evidence = _evidence(origin)
    found: str | None = "utf-8"
    if evidence.translate(None, _PLAIN):
        import chardet

        found = chardet.detect(evidence, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(
            f"{origin.name} is a binary file, not a table. foldwise reads CSV and other text, "
            "Excel, ODS, Parquet, Feather, JSON, ARFF, SQLite, DuckDB, Stata, SPSS, SAS and R.",
            "file",
        )
    encoding = codecs.lookup(found).name
    usual = encoding.startswith("utf-8")
    message = f"The text is read as {'UTF-8' if usual else encoding}."
    if word := encoded_word(origin, encoding):
        message = f"The text is read as {encoding}, which gives {quoted(word)}."
    return encoding, [Note(message, "encoding", routine=usual)]


def encoded_word(origin: ByteSource, encoding: str) -> str:
    """Return a word that shows whether `encoding` is right. Unicode needs none."""
    if encoding.startswith("utf"):
        return ""
    words = re.findall(r'[^\t\n\r ,;|"]{1,40}', _evidence(origin).decode(encoding, "replace"))
    return max(words[:500], key=lambda word: min(len(re.sub(r"[ -~]", "", word)), 4), default="")


def _evidence(origin: ByteSource) -> bytes:
    """Return the file's first few lines, and the first that are not ASCII."""
    stream = origin.open()
    block = stream.read(_EVIDENCE_BYTES)
    if b"\0" in block:  # UTF-16 and binary files cannot be cut into lines.
        return block
    first = block.splitlines()[:5]
    while block and block.isascii():
        block = stream.read(2**20)
    lines = (block + stream.readline(_EVIDENCE_BYTES)).splitlines()
    evidence = b"\n".join(dict.fromkeys([*first, *(own for own in lines if not own.isascii())]))
    # A short file with colour codes in it would otherwise be taken for a binary one.
    return evidence[:_EVIDENCE_BYTES].translate(None, _TERMINAL_CODES)


@contextmanager
def open_text(origin: ByteSource, encoding: str) -> Iterator[TextIO]:
    """Open the file from its start, with every line end as a line feed."""
    try:
        yield io.TextIOWrapper(origin.open(), "utf-8-sig" if encoding == "utf-8" else encoding)
    except UnicodeError as error:
        raise InputError(
            f"{origin.name} is not all {encoding} text ({getattr(error, 'reason', error)}). Name "
            "its encoding with --encoding, such as cp1252, cp1250 or big5, or save it as UTF-8.",
            "encoding",
        ) from None
