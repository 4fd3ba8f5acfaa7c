"""A report's sections as Markdown. Charts are drawn as text, so that it stays one file."""

import re
from collections.abc import Iterator, Sequence

from foldwise.charts.chart import Chart, Matrix
from foldwise.charts.matrix import Cells
from foldwise.exports.report.sections import Report, ReportSection
from foldwise.text.safe import safe
from foldwise.views.blocks import Branch, Grid, Line, View, leaves
from foldwise.views.grid import charts_as_text
from foldwise.views.prose import SIGNS
from foldwise.views.text import plain

_CHART_WIDTH = 72
_SPECIAL = re.compile(
    r"""[\\`*\[\]<>|~$&#@]    # markup, HTML, maths, entities and mentions
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore inside a word is plain
    | :(?=//) | (?<=www)\.    # addresses, which some viewers turn into links""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")


def markdown(report: Report) -> str:
    """Return the document. No string in it becomes markup, wherever it came from."""
    paragraphs = [f"# {_escape(report.title)}", _paragraph(report.summary)]
    opening = [ReportSection("In short", report.opening)] if report.opening else []
    for section in (*opening, *report.sections):
        paragraphs.append(f"## {_escape(section.title)}")
        for part in section.parts:
            if part.title and part.title != section.title:
                paragraphs.append(f"### {_escape(part.title)}")
            for block in leaves(part.blocks):
                paragraphs += _block(block)
            if part.code:
                paragraphs.append(_fenced("\n".join(map(safe, part.code.splitlines()))))
    return "\n\n".join(paragraphs) + "\n"


def _block(block: Line | Grid | Branch | Chart) -> Iterator[str]:
    if isinstance(block, Matrix):
        block = _as_grid(block)
    if isinstance(block, Line):
        yield _paragraph(f"{SIGNS.get(block.tone, '')} {block.text}")
    elif isinstance(block, Grid):
        if block.title:
            yield f"**{_escape(block.title)}**"
        yield _table(charts_as_text(block)[0])
    else:
        yield _fenced(plain(View("", (block,)), _CHART_WIDTH))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _as_grid(matrix: Matrix) -> Grid:
    cells, columns = Cells(matrix), range(len(matrix.columns))
    rows = [
        [name, *(cells.text(row, column) for column in columns)]
        for row, name in enumerate(matrix.rows)
    ]
    return Grid([matrix.corner, *matrix.columns], rows, matrix.title)


def _table(grid: Grid) -> str:
    count = max([len(grid.header), *map(len, grid.rows)])

    def line(cells: Sequence[str], marked: bool = False) -> str:
        escaped = [*map(_escape, cells), *[""] * (count - len(cells))]
        return f"| {' | '.join(f'**{cell}**' if marked and cell else cell for cell in escaped)} |"

    rule = "|".join(":--" if column in grid.text_columns else "--:" for column in range(count))
    rows = (line(row, position in grid.marked) for position, row in enumerate(grid.rows))
    return "\n".join([line(grid.header), f"|{rule}|", *rows])


def _paragraph(text: str) -> str:
    return _LIST_START.sub(r"\1\\\2", _escape(text))


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", safe(text).strip())
