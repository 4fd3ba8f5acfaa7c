"""CSV, TSV and text that is aligned with spaces."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import IO, Any

from foldwise.datasets.cell_type import is_number, is_word
from foldwise.datasets.formats.delimited.baskets import find_baskets, read_baskets
from foldwise.datasets.formats.delimited.blocks import Block, Parser
from foldwise.datasets.formats.delimited.dialect import (
    SEPARATORS,
    find_dialect,
    given_quote,
    given_separator,
)
from foldwise.datasets.formats.delimited.quotes import split_head
from foldwise.datasets.formats.delimited.wrapped import find_wrapper, unwrapped
from foldwise.datasets.formats.text import encoded_word, open_text
from foldwise.datasets.layout.body import table_span
from foldwise.datasets.layout.header import HEAD_ROWS, find_heading
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, batch_rows
from foldwise.datasets.source.byte_source import ByteSource
from foldwise.datasets.source.limits import check_width, limited_lines
from foldwise.datasets.table import Layout, Note
from foldwise.text.wording import listed, quoted

BLOCK_BYTES = 2**21

_HEAD_CHARACTERS = 2**18
_MOST_COMMENTS = 2000
_SEP_LINE = re.compile(r'"?sep=(.)"?\1*\s*', re.IGNORECASE)


def read_delimited(request: ReadRequest, encoding: str) -> RawTable:
    """Find the file's layout from its first lines, and stream the rest."""
    origin, options = request.origin, request.options
    skipped = options.skip_rows or 0
    with open_text(origin, encoding) as text:
        lines = _first_lines(limited_lines(text, origin.name), skipped)
    sep_line = _SEP_LINE.fullmatch(lines[0]) if lines else None
    sep = given_separator(options.sep) if options.sep else sep_line[1] if sep_line else None
    start = max(skipped, bool(sep_line))
    quote = given_quote(options.quote, sep) if options.quote else None
    if wrapper := find_wrapper(lines[start:], sep) if quote is None else None:
        lines = [unwrapped(line, wrapper) for line in lines]
    dialect = find_dialect(lines[start:], sep, quote)

    head, starts, lone_quotes = split_head(lines, dialect)
    if baskets := find_baskets(request, lines[start:], head[start:], dialect):
        written = replace(
            baskets,
            encoding=encoding,
            encoded_word=encoded_word(origin, encoding),
            wrapper=wrapper or baskets.wrapper,
            first_row=start,
        )
        return read_baskets(request, written, "".join(lines[start : start + 1]))
    if sep_line:
        head[0] = [lines[0].strip()]
    if dialect.spaced:
        _uncomment_names(head)
    check_width(origin.name, max(map(len, head), default=0))
    heading = find_heading(head, options, request.known)
    body = [row for row in head[heading.first_row :] if "".join(row).strip()]
    notes = list(heading.notes)
    row_names = commented = False
    if heading.header_row is None:
        widths = Counter(len(body[number]) for number in table_span(body))
        header = [""] * max(widths, key=widths.__getitem__, default=0)
    else:
        header = list(heading.names)
        header[0] = _uncommented(header[0], head, heading.header_row, request.known)
        commented = header[0] != heading.names[0]
        in_quotes = all(line.startswith('"') for line in lines[starts[heading.first_row] :][:2])
        if row_names := _has_row_names(header, body, in_quotes=in_quotes):
            header = ["", *header]
            message = "The header is one name short, so the first column is taken for row names."
            notes.append(Note(message, "header"))
    if not options.sep and len(header) == 1:
        notes.insert(0, Note("Found no separator, and so one column.", "sep"))
    elif not options.sep:
        message = f"Fields are separated by {SEPARATORS.get(dialect.sep, quoted(dialect.sep))}."
        notes.insert(0, Note(message, "sep", routine=dialect.sep == ","))
    if wrapper:
        message = "Whole lines are taken out of the quotes or padding that a spreadsheet added."
        notes.insert(0, Note(message, "sep"))

    layout = Layout(
        format="spaced" if dialect.spaced else "csv",
        encoding=encoding,
        encoded_word=encoded_word(origin, encoding),
        sep=dialect.sep,
        quote=dialect.quote,
        escape=dialect.escape,
        spaces_before_quotes=dialect.spaces_before_quotes,
        wrapper=wrapper,
        row_names=row_names,
        commented_header=commented,
    )
    first_line = starts[heading.first_row]
    parser = Parser(origin.name, dialect, len(header), first_line)
    parser.splitter.lone_quotes += [line for line in lone_quotes if line < first_line]

    def batches() -> Iterator[RawBatch]:
        yield from _batches(origin, encoding, wrapper, parser)
        if found := parser.splitter.lone_quotes:
            raw.layout = replace(raw.layout, stray_quotes=tuple(found))
            where = f"line{'s' * (len(found) > 1)} {listed((line + 1 for line in found), 3)}"
            raw.notes.append(Note(f"A lone quote is read as text ({where}).", "quote"))

    raw = RawTable(
        name=origin.name,
        header=header,
        batches=batches(),
        layout=heading.layout(layout),
        notes=notes,
        faults=parser.faults,
    )
    return raw


def _first_lines(lines: Iterator[str], skipped: int) -> list[str]:
    first = list(islice(lines, skipped))
    size = count = 0
    for line in islice(lines, _MOST_COMMENTS):
        first.append(line)
        size += len(line)
        count += not line.startswith("#")
        if count == HEAD_ROWS or (size > _HEAD_CHARACTERS and len(first) > skipped + 10):
            break
    return first


def _uncomment_names(head: list[list[str]]) -> None:
    """Take the mark off a last comment that has a word for each column, as NumPy writes."""
    for row, below in pairwise(head):
        if below and not below[0].startswith("#"):
            if row[:1] == ["#"] and len(row) == len(below) + 1 and any(map(is_number, below)):
                del row[0]
            return


def _uncommented(name: str, head: Sequence[Sequence[str]], at: int, known: Sequence[str]) -> str:
    """Return the first name less its comment mark. "#id" and "# of rooms" have none."""
    comments = {number for number, row in enumerate(head) if row and row[0].startswith("#")}
    among_comments = comments & {at - 1, at + 1} and not (at == 0 and 2 in comments)
    mark = r"^#+\s*(?=\w)" if among_comments else r"^# (?!of )(?=\w)"
    return name if name in known else re.sub(mark, "", name)


def _has_row_names(
    header: Sequence[str], body: Sequence[Sequence[str]], *, in_quotes: bool
) -> bool:
    """Return whether each row starts with a name or a number that the header lacks, as R writes."""
    if len(body) < 2 or any(len(row) != len(header) + 1 for row in body[:-1]):
        return False
    names = [row[0] for row in body]
    numbered = all(name.isdecimal() for name in names) and int(names[0]) <= 1 < int(names[-1])
    return (
        any(row[-1].strip() for row in body[:-1])
        and len(set(names)) == len(names)
        and (numbered or in_quotes or (all(map(is_word, names)) and len(header) > 1))
    )


def _batches(
    origin: ByteSource, encoding: str, wrapper: str | None, parser: Parser
) -> Iterator[RawBatch]:
    with open_text(origin, encoding) as text:
        lines = limited_lines(text, origin.name)
        if wrapper:
            lines = (unwrapped(line, wrapper) for line in lines)
        for _ in islice(lines, parser.splitter.lines_read):
            pass
        if wrapper:
            joined = iter(lambda: "".join(islice(lines, batch_rows(parser.width))), "")
            yield from parser.batches(Block(own.encode(), origin.done()) for own in joined)
            return
        # Decoding would take a fifth of the time, and Arrow needs none.
        direct = encoding.startswith("utf-8") and text.newlines in ("\n", "\r\n")
        size = max(BLOCK_BYTES, 1000 * parser.width)
        stream = origin.open() if direct else text
        if direct:
            for _ in range(parser.splitter.lines_read):
                stream.readline()
        yield from parser.batches(_blocks(stream, size, origin))


def _blocks(stream: IO[Any], size: int, origin: ByteSource) -> Iterator[Block]:
    lines = limited_lines(stream, origin.name)
    while start := stream.read(size):
        whole = start + next(lines, start[:0])
        content = whole if isinstance(whole, bytes) else whole.encode()
        content = content.removeprefix(BOM_UTF8)
        yield Block(content if content.endswith(b"\n") else content + b"\n", origin.done())
