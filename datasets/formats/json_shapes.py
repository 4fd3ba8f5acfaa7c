"""The ways in which a JSON document holds rows.

Exported scripts hold the source of the function that they need, so each stands alone.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Path = tuple[str | int, ...]

_DESCRIPTIONS = {"schema", "meta", "metadata"}
_DEEPEST = 6
_LOOKED_AT = 200


def json_text(text: str) -> str:
    """Return JSON without comments or Markdown fences, and objects in a row as one list."""
    text = re.sub(r"(?m)^[ \t]*(//|```).*", "", text)
    joined, count = re.subn(r"(?m)^\}(?=\s*\{)", "},", text)
    return f"[{joined}]" if count else text


def feature_rows(features: Any) -> Any:
    """Return the properties of GeoJSON features, with the position of each point."""
    rows = []
    for feature in features:
        geometry = feature.get("geometry")
        is_point = isinstance(geometry, dict) and geometry.get("type") == "Point"
        point = (geometry.get("coordinates") or []) if is_point else []
        place = dict(zip(["longitude", "latitude", "altitude"], point, strict=False))
        key = {"id": feature["id"]} if "id" in feature else {}
        rows.append(key | place | (feature.get("properties") or {}))
    return rows


def page_rows(pages: Any) -> Any:
    """Return the rows of several replies, one after another."""
    key = next(key for key in ("results", "records", "rows", "data") if key in pages[0])
    return [row for page in pages for row in page[key]]


def split_rows(content: Any) -> Any:
    """Return rows from a list of names and a list of lists of values."""
    keys = ("columns", "fields", "headers", "header", "column_names", "columnNames")
    meta = content.get("meta")
    places = [content, meta.get("view", meta)] if isinstance(meta, dict) else [content]
    fields = next(place[key] for place in places for key in keys if key in place)
    names = [f.get("name", f.get("id")) if isinstance(f, dict) else f for f in fields]
    rows = next(content[key] for key in ("data", "rows", "values") if key in content)
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def headed_rows(rows: Any) -> Any:
    """Return rows from lists of values, of which the first holds the names."""
    return [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]


def bare_rows(rows: Any) -> Any:
    """Return rows from lists of values that have no names."""
    return [{f"column_{n}": cell for n, cell in enumerate(row, start=1)} for row in rows]


def listed_rows(columns: Any) -> Any:
    """Return rows from a list of values for each column."""
    lists = {name: cells for name, cells in columns.items() if isinstance(cells, list)}
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def keyed_rows(rows: Any) -> Any:
    """Return rows from an object for each. Their keys are a column, unless they count rows."""
    counted = all(key.isdecimal() and len(key) < 9 for key in rows)
    return [row if counted else {"key": key} | row for key, row in rows.items()]


def column_rows(columns: Any) -> Any:
    """Return rows from an object for each column. Its keys are one too, unless they count rows."""
    keys = dict.fromkeys(key for cells in columns.values() for key in cells)
    counted = all(key.isdecimal() and len(key) < 9 for key in keys)
    return [
        ({} if counted else {"key": key}) | {name: own.get(key) for name, own in columns.items()}
        for key in keys
    ]


SHAPES: dict[str, Callable[[Any], Any]] = {
    "features": feature_rows,
    "pages": page_rows,
    "split": split_rows,
    "headed": headed_rows,
    "bare": bare_rows,
    "listed": listed_rows,
    "keyed": keyed_rows,
    "columns": column_rows,
}


@dataclass(frozen=True, eq=False)
class JsonTable:
    """Rows in a document. `shape` is None for a list of objects."""

    path: Path
    shape: str | None
    rows: list[Any]

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def size(self) -> int:
        """About how many values the rows hold. A description of columns counts for none."""
        if not self.rows or _DESCRIPTIONS.intersection(self.path):
            return 0
        return len(self.rows) * _values_in(
            self.rows[0], nested=self.shape in (None, "features", "pages")
        )


def _values_in(row: dict[str, Any], *, nested: bool) -> int:
    inner = [value for value in row.values() if isinstance(value, dict)] if nested else []
    own = sum(not isinstance(value, dict | list) for value in row.values())
    return own + sum(_values_in(value, nested=True) for value in inner)


def find_tables(node: Any, path: Path = ()) -> Iterator[JsonTable]:
    """Yield whatever can be read as rows in a decoded document."""
    if not isinstance(node, dict | list) or not node or len(path) > _DEEPEST:
        return
    if isinstance(node, dict) and {"dimension", "value"} <= node.keys():
        return  # A cube in JSON-stat, whose labels alone would pass for a table.
    shape = _shape_of_list(node) if isinstance(node, list) else _shape_of_object(node)
    if shape == "objects" and len(node) > 1 and _are_pages(node):
        yield JsonTable(path, "pages", page_rows(node))
    if shape:
        rows: Any = SHAPES[shape](node) if shape in SHAPES else node
        yield JsonTable(path, shape if shape in SHAPES else None, rows)
    # A reply may be wrapped in a list of one, or follow its description in a list of two.
    if isinstance(node, dict) and shape != "split" and not (shape and len(node) > _LOOKED_AT):
        for key, inner in node.items():
            yield from find_tables(inner, (*path, key))
    elif isinstance(node, list) and len(node) <= (1 if shape else 2):
        for number, inner in enumerate(node):
            yield from find_tables(inner, (*path, number))


def _shape_of_list(items: list[Any]) -> str | None:
    if all(isinstance(item, dict) for item in items):
        features = all(isinstance(item.get("properties") or {}, dict) for item in items)
        return "features" if features and items[0].get("type") == "Feature" else "objects"
    if not all(isinstance(item, list) and item for item in items) or isinstance(items[0][0], dict):
        return None
    first, below = items[0], items[1:_LOOKED_AT]
    # Numbers are decoded as subclasses of str.
    words = all(type(cell) is str for cell in first) and len(set(first)) == len(first)
    recurs = any(cell == own for row in below for cell, own in zip(first, row, strict=False))
    if words and below and not recurs and all(len(row) <= len(first) for row in items):
        return "headed"
    return "bare"


def _shape_of_object(node: dict[str, Any]) -> str | None:
    if _is_split(node):
        return "split"
    lists = [value for value in node.values() if isinstance(value, list)]
    if len(lists) > max(1, len(node) / 2) and len({len(cells) for cells in lists}) == 1:
        return "listed" if lists[0] and not isinstance(lists[0][0], dict) else None
    if not all(isinstance(value, dict) and value for value in node.values()):
        return None
    inner = list(node.values())[:_LOOKED_AT]
    keys = {key for own in inner for key in own}
    if sum(map(len, inner)) <= len(inner) * len(keys) / 2:
        return None  # Parts of one record, which share few keys.
    down, across = (all(key[:1].isdigit() for key in own) for own in (keys, node))
    if down != across:
        return "columns" if down else "keyed"
    if len(node) < 2:
        return None
    # A column holds one type of value, and a table has more rows than columns.
    by_outer = sum(len({type(cell) for cell in own.values()}) > 1 for own in inner) / len(inner)
    by_inner = sum(len({type(own.get(key)) for own in inner}) > 1 for key in keys) / len(keys)
    return "columns" if (by_outer, len(node)) < (by_inner, len(keys)) else "keyed"


def _are_pages(items: Any) -> bool:
    try:
        rows = page_rows(items)
    except (StopIteration, KeyError, TypeError):
        return False
    return len(rows) > len(items) and all(isinstance(row, dict) for row in rows)


def _is_split(node: dict[str, Any]) -> bool:
    lists = {key: value for key, value in node.items() if isinstance(value, list) and value}
    try:
        rows = next(lists[key] for key in ("data", "rows", "values") if key in lists)
        return isinstance(rows[0], list) and bool(split_rows(node))
    except (StopIteration, TypeError, ValueError):
        return False
