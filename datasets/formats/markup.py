"""Web pages and XML.

Exported scripts hold the source of `page_tables` or `xml_content`, so each stands alone.
"""

from html.parser import HTMLParser
from typing import Any
from xml.etree import ElementTree

from foldwise.datasets.formats.json_shapes import find_tables
from foldwise.datasets.formats.records import read_rows, whole_text
from foldwise.datasets.formats.workbook import read_grid
from foldwise.datasets.layout.header import HEAD_ROWS, find_heading
from foldwise.datasets.raw import RawTable, ReadRequest
from foldwise.datasets.table import Layout, Note
from foldwise.errors import InputError
from foldwise.text.wording import counted


def page_tables(text: str) -> list[list[list[str]]]:
    """Return the rows of each table in HTML or Excel 2003 XML. A merged cell fills its rows."""
    tables: list[Any] = []
    inside: list[Any] = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag: str, attrs: Any) -> None:
            spans = {key: int(n) for key, n in attrs if n and n.isdecimal() and len(n) < 4}
            if tag == "table":
                inside.append({"rows": {}, "row": -1, "at": 0, "words": []})
                tables.append(inside[-1]["rows"])
            elif inside and tag in ("tr", "row"):
                inside[-1].update(row=inside[-1]["row"] + 1, at=0, words=[])
            elif inside and tag in ("td", "th", "cell"):
                own = inside[-1]
                at, own["words"] = spans.get("ss:index", own["at"] + 1) - 1, []
                while at in own["rows"].get(own["row"], {}):
                    at += 1
                for down in range(spans.get("rowspan") or 1):
                    own["rows"].setdefault(own["row"] + down, {})[at] = own["words"]
                own["at"] = at + (spans.get("colspan") or 1 + spans.get("ss:mergeacross", 0))
            elif tag in ("br", "p"):
                self.handle_data(" ")

        def handle_endtag(self, tag: str) -> None:
            if inside and tag == "table":
                inside.pop()

        def handle_data(self, data: str) -> None:
            if inside and self.lasttag not in ("style", "script"):
                inside[-1]["words"].append(data)

    Parser().feed(text)
    grids = []
    for rows in tables:
        width = max((max(row) + 1 for row in rows.values()), default=0)
        cells = ([row.get(at, []) for at in range(width)] for _, row in sorted(rows.items()))
        grids.append([[" ".join("".join(words).split()) for words in row] for row in cells])
    return grids


def xml_content(element: Any) -> Any:
    """Return an element as JSON would hold it: its text, or its attributes and children."""
    text = (element.text or "").strip() or None
    content = {name.rpartition("}")[2]: value for name, value in element.items()}
    children: dict[str, list[Any]] = {}
    for child in element:
        if child.get("name") and child.tag in ("field", "column"):
            children.setdefault(child.get("name"), []).append(child.text)
        else:
            children.setdefault(child.tag.rpartition("}")[2], []).append(xml_content(child))
    if not children and (text or not content.keys() - {"nil", "type"}):
        return text
    return content | {name: own if own[1:] else own[0] for name, own in children.items()}


def read_page(request: ReadRequest, encoding: str) -> RawTable:
    """Read the table whose number the user gives as the sheet, or else the largest."""
    name, options = request.origin.name, request.options
    grids = {
        str(number): rows
        for number, rows in enumerate(page_tables(whole_text(request, encoding)), start=1)
        if sum(sum(map(bool, row)) > 1 for row in rows) > max(1, len(rows) / 2)
    }
    if not grids:
        raise InputError(
            f"{name} is a web page with no table in it. Download the raw file instead.", "file"
        )
    number = options.sheet or max(grids, key=lambda own: sum(map(len, grids[own])))
    if number not in grids:
        raise InputError(f'{name} has no table "{number}". It has {", ".join(grids)}.', "sheet")
    rows = grids[number]
    heading = find_heading(rows[: (options.skip_rows or 0) + HEAD_ROWS], options, request.known)
    message = f"Read table {number} of a page that has {counted(len(grids), 'table')}."
    layout = Layout(format="html", encoding=encoding, sheet=number, sheets=tuple(grids))
    return read_grid(name, rows, heading, layout, [Note(message, "sheet"), *heading.notes])


def read_xml(request: ReadRequest, encoding: str) -> RawTable:
    """Read the element that is repeated for each row."""
    name = request.origin.name
    try:
        content = xml_content(ElementTree.fromstring(whole_text(request, encoding).lstrip()))
    except (ElementTree.ParseError, RecursionError) as error:
        raise InputError(
            f"{name} seems to be XML, but cannot be parsed ({error}). Export it again, or as CSV.",
            "file",
        ) from None
    if not (tables := [found for found in find_tables(content) if found.shape is None]):
        raise InputError(
            f"{name} is XML with no element repeated for each row. Save the table as CSV.", "file"
        )
    return read_rows(request, Layout(format="xml", encoding=encoding), tables, content)
