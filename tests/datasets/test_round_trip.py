"""Random tables, written in the spellings that people use, read back as themselves."""

import csv
import datetime
import gzip
import io
from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from foldwise.datasets.read import read_like, read_table

GAPS = ["", " ", "?", "n/a", "...", "#DIV/0!", "NULL", "NaN"]
WORDS = ["red", "None", "café", "a, b; c", 'say "hi"', "two\nlines", "New York", "a[/]", "x|y"]
DATES = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%Y/%m/%d %H:%M",
    "%Y%m%dT%H%M%S",
]
LANGUAGES = {
    "cp1252": ["Größe", "très bien"],
    "cp1251": ["новая труба", "Москва"],
    "cp932": ["新しいパイプ", "東京"],
    "gb18030": ["新的管道", "北京市"],
}
TRUTHS = [("yes", "no"), ("TRUE", "FALSE"), ("Y", "N"), ("t", "f")]
MARKED = {
    "clock": (
        [21.5, 9.25, 0.75],
        st.integers(0, 95).map(lambda quarters: quarters / 4),
        [
            lambda hours, format=format: datetime.time(int(hours), int(hours % 1 * 60)).strftime(
                format
            )
            for format in ("%H:%M", "%H:%M:%S", "%I:%M %p")
        ],
    ),
    "duration": (
        [90_060, 93_720, 97_380],
        st.integers(0, 9999).map(lambda minutes: minutes * 60),
        [
            lambda seconds, format=format: format.format(*divmod(seconds // 60, 60))
            for format in ("{}h {}m", "{} hr {} min", "PT{}H{}M", "{}:{:02}:00")
        ],
    ),
    "thousands": (
        [19_000, 7000, 250_000],
        st.integers(1, 999).map(lambda n: n * 1000),
        [lambda number: f"{number // 1000}k", lambda number: f"${number // 1000}K", "{}+".format],
    ),
    "quarter": (
        [datetime.datetime(2024, 4, 1)],
        st.builds(
            datetime.datetime, st.integers(1950, 2050), st.sampled_from([1, 4, 7, 10]), st.just(1)
        ),
        [
            lambda day, format=format: format.format(day.year, day.month // 3 + 1)
            for format in ("{}Q{}", "{}-Q{}", "Q{1} {0}")
        ],
    ),
}
"""The first values, further ones, and ways to spell them."""


@st.composite
def column(draw, rows, decimal):
    """Return a kind, values and their spellings. The first values leave no doubt of the kind."""
    kind = draw(
        st.sampled_from(["numeric", "whole", "date", "boolean", "category", "code", *MARKED])
    )
    spell = str
    if kind == "numeric":
        marks = {".": ",", ",": "."}[decimal]
        group = draw(st.sampled_from(["", marks, "\xa0"]))
        frame = draw(st.sampled_from(["{}", "${}", "{} €", "{}%"]))
        marks = str.maketrans({",": group, ".": decimal})
        first, values = [Decimal("1.25")], st.decimals(-(10**7), 10**7, places=2)

        def spell(value):
            return frame.format(f"{value:,.2f}".translate(marks))
    elif kind in MARKED:
        first, values, spellings = MARKED[kind]
        kind, spell = "date" if kind == "quarter" else "numeric", draw(st.sampled_from(spellings))
    elif kind == "whole":
        kind, first, values = "numeric", [7], st.integers(-(10**12), 10**12)
    elif kind == "date":
        format = draw(st.sampled_from(DATES))
        days = st.dates(datetime.date(1950, 1, 1), datetime.date(2050, 1, 1))
        first = [datetime.datetime(2024, 1, 31)]
        values = days.map(lambda day: datetime.datetime(day.year, day.month, day.day))

        def spell(value):
            return value.strftime(format)
    elif kind == "boolean":
        first = list(draw(st.sampled_from(TRUTHS)))
        values = st.sampled_from(first)
    elif kind == "code":
        kind, first, values = "category", ["00123"], st.integers(0, 99_999).map("{:05}".format)
    else:
        first, values = ["red"], st.sampled_from(WORDS)
    rest = rows - len(first)
    drawn = first + draw(
        st.lists(st.one_of(values, values, st.none()), min_size=rest, max_size=rest)
    )
    # A few times or limits that keep coming again are levels.
    filled = [value for value in drawn if value is not None]
    assume(len(first) < 3 or len(filled) < 3 * len(set(filled)))
    spelled = [draw(st.sampled_from(GAPS)) if value is None else spell(value) for value in drawn]
    return kind, [float(v) if isinstance(v, Decimal) else v for v in drawn], spelled


@st.composite
def saved_table(draw):
    rows, decimal = draw(st.integers(3, 12)), draw(st.sampled_from(".,"))
    keys = list(range(101, 101 + rows))
    others = draw(st.lists(column(rows, decimal), min_size=1, max_size=4))
    columns = [("numeric", keys, [str(key) for key in keys])] * 2 + others
    has_header = draw(st.booleans())
    names = [f"{'field ' if has_header else 'column_'}{n + 1}" for n in range(len(columns))]

    padding, trailing = draw(st.sampled_from(["", " "])), draw(st.sampled_from([[], [""]]))
    body = [
        [cell + padding for cell in row] + trailing
        for row in zip(*(spelled for _, _, spelled in columns), strict=True)
    ]
    if rows >= 6 and draw(st.booleans()):
        for start, end in ((3, rows), (0, 3)):
            label = draw(st.sampled_from(["Total", "Subtotal", "North total"]))
            sums = [str(sum(keys[start:end]))] + [""] * (len(names) - 2)
            body.insert(end, [label, *sums, *trailing])
    if draw(st.booleans()):
        body.insert(1, draw(st.sampled_from([[], [""] * len(names)])))
    if len(body) == rows >= 6 and draw(st.booleans()):
        body.insert(2, ["Second survey", *[""] * (len(names) - 1), *trailing])
    preambles = [[], [["Yearly report"], []], [["DESIGN", *"0123456789"], ["COMMENTS", "none"]]]
    above = draw(st.sampled_from(preambles))
    if has_header and draw(st.booleans()):
        lower = ["x", *(f"y{n}" for n in range(2, len(names)))]
        above = [*above, ["id", "A"] + [""] * len(others) + trailing, ["", *lower, *trailing]]
        names = ["id", *(f"A {name}" for name in lower)]
    elif has_header:
        above = [*above, names + trailing]
        units, questions = ["(no)"] * len(names), [f"What is {name}?" for name in names]
        subheadings = draw(st.sampled_from([[], [units], [questions], [questions, units]]))
        above += [row + trailing for row in subheadings]
    total = ["Total"] + [""] * (len(names) - 1)
    notes = [["Figures are provisional and may yet be revised"]] * 45
    spread = [["Checked", ""], ["", "by the office"]]
    footers = [[], [total], [[], ["Source: made up"]], [[""] * len(names)] * 2]
    below = draw(st.sampled_from(footers + [notes, spread] * (rows >= 6)))

    text, sep = io.StringIO(), draw(st.sampled_from(",;\t|"))
    csv.writer(
        text,
        delimiter=sep,
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows([*above, *body, *below])
    written = text.getvalue()
    if "two\nlines" not in written and below != notes and draw(st.booleans()):
        doubled = written.replace('"', '""').splitlines()
        written = "".join(f'"{line}"\n' if line else "\n" for line in doubled)
    content = written.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    content = draw(st.sampled_from([bytes, gzip.compress]))(content)
    kinds = {name: own[0] for name, own in zip(names, columns, strict=True)}
    return content, kinds, {name: own[1] for name, own in zip(names, columns, strict=True)}


@st.composite
def unquoted_table(draw):
    """Return a table whose writer quotes nothing, in an encoding of its language, and its notes."""
    encoding, words = draw(st.sampled_from(list(LANGUAGES.items())))
    marks = st.sampled_from(['"', '"open', '5" pipe', 'pipe 5"', "plain"])
    notes = [*words, *draw(st.lists(marks, min_size=2, max_size=12))]
    sep = draw(st.sampled_from(",;\t|"))
    rows = [["id", "note", "n"], *([str(n), note, str(3 * n)] for n, note in enumerate(notes))]
    header = draw(st.sampled_from(["", "# a remark\n# "]))
    return (header + "".join(sep.join(row) + "\n" for row in rows)).encode(encoding), notes


def test_a_table_that_quotes_nothing_reads_back(write, cells, scripted):
    @settings(max_examples=60)
    @given(unquoted_table())
    def reads_back(saved):
        content, notes = saved
        table = read_table(path := write(content))
        assert cells(table)["note"] == cells(scripted(table, path))["note"] == notes

    reads_back()


@pytest.mark.parametrize("examples", [40, pytest.param(400, marks=pytest.mark.sweep)])
def test_a_table_reads_back_as_it_was_written(examples, write, cells, scripted):
    @settings(max_examples=examples)
    @given(saved_table())
    def reads_back(saved):
        content, kinds, values = saved
        path = write(content)
        table = read_table(path)
        # A lone é fits cp1251 too. That guess is allowed only with a note that shows the word.
        assume(not any('cp1251, which gives "cafй"' in note.message for note in table.notes))
        assert cells(table) == values
        assert {name: column.kind for name, column in table.columns.items()} == kinds
        assert cells(scripted(table, path)) == values
        (chunk,) = read_like(path, table.columns)
        assert cells(chunk.frame.dropna(how="all")) == values

    reads_back()


def test_a_note_of_three_words_does_not_make_three_columns_of_tabs_into_spaces(write, cells):
    body = "".join(f"{n}\t{n}\t1.25\n" for n in range(101, 107))
    table = read_table(write(f"Yearly report\n\n{body}Checked\t\n\tby the office\n".encode()))
    assert list(cells(table).values()) == [[*range(101, 107)]] * 2 + [[1.25] * 6]
