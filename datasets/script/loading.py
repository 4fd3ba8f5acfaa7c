"""Plain pandas code that reads a file as foldwise did, for exported scripts."""

import inspect
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa

from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source, packed
from foldwise.datasets.cells import value_text
from foldwise.datasets.formats.arff import COMMENTS, TABS, WEIGHT
from foldwise.datasets.formats.delimited.baskets import basket_cells, split_items
from foldwise.datasets.formats.json_shapes import SHAPES, json_text
from foldwise.datasets.formats.markup import page_tables, xml_content
from foldwise.datasets.kinds.times import READERS
from foldwise.datasets.reading import Kind
from foldwise.datasets.script import stored
from foldwise.datasets.script.columns import conversion
from foldwise.datasets.source.sampling import SEED
from foldwise.datasets.table import Column, Layout, Table

_PARSED_BY_PANDAS = re.compile(r"[-+.\d]|(true|false|inf|infinity)$", re.IGNORECASE)
_IMPORTS = {
    "baskets": ["import csv", "from collections.abc import Iterable, Iterator"],
    "json": ["import json", "import re"],
    "jsonl": ["import json"],
    "arff": ["import re", "import arff"],
    "html": ["from html.parser import HTMLParser"],
    "xml": ["from xml.etree import ElementTree"],
}
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "json": json_text,
    "html": page_tables,
    "xml": xml_content,
}
_ARFF_TYPES = r"""(?im)^\s*(@attribute)\s+('[^']*'|"[^"]*"|\S+)\s+(date|integer|\w+\s*[\[(]).*"""
_UNPACKING = {
    "gzip": (["import gzip"], "io.BytesIO(gzip.open({}).read())"),
    "bz2": (["import bz2"], "io.BytesIO(bz2.open({}).read())"),
    "xz": (["import lzma"], "io.BytesIO(lzma.open({}).read())"),
    "zstd": (["import pyarrow as pa"], 'io.BytesIO(pa.input_stream({}, "zstd").read())'),
    "zip": (["import zipfile"], "io.BytesIO(zipped_file({}))"),
}
"""For each compression, a script's imports and its expression for the unpacked bytes."""


def reading_code(
    source: Source,
    table: Table,
    path: str,
    names: Sequence[str] | None = None,
    variable: str = "data",
) -> str:
    """Return code that sets `variable` to the columns `names` of the table's frame.

    `path` is an expression for the file. A sample or a DataFrame has no file of its own, so for
    those it must be one that the caller has written with `table.frame.to_parquet`.
    """
    source.add_imports(["import pandas as pd"])
    layout = table.layout
    wanted = [name for name in table.columns if names is None or name in names]
    if layout.format in ("frame", "sample"):
        return f"{variable} = pd.read_parquet({path})"

    as_text = layout.format in ("csv", "spaced")
    steps = {name: conversion(table, name, parsed=as_text) for name in wanted}
    if layout.format == "baskets":
        lines = _read_baskets(table, path, variable)
    elif _is_rewritten(layout):
        lines = [*_rewrite(layout, path), *_read_csv(table, "io.StringIO(text)", variable, steps)]
    elif layout.format == "arff":
        lines = [*_read_arff(layout, path, variable), *_select(table, wanted, variable)]
    elif layout.format == "libsvm":
        headers = [table.columns[name].header or name for name in wanted]
        lines = _read_libsvm(layout, path, headers, variable)
        lines += [f"{variable}.columns = {literal(wanted)}"] if headers != wanted else []
    elif layout.format in stored.FORMATS:
        file = _UNPACKING[layout.compression][1].format(path) if layout.compression else path
        lines = stored.load_stored(source, table, file, variable)
        lines += [*_select(table, wanted, variable), *stored.label_codes(table, wanted, variable)]
    elif as_text:
        lines = _read_csv(table, path, variable, steps)
    else:
        lines = [f"{variable} = {_load(layout, path)}", *_select(table, wanted, variable)]
    lines += _convert(variable, steps)
    if layout.sampled_from:
        draws = f"np.random.RandomState({SEED}).random_sample(len({variable}))"
        lines.append(f"sample = np.sort({draws}.argsort()[:{len(table.frame)}])")
        lines.append(f"{variable} = {variable}.iloc[sample].reset_index(drop=True)")

    # read_csv unpacks a file itself.
    compression = layout.compression if _is_rewritten(layout) or not as_text else None
    copied = [*_functions(table, wanted), *([zipped_file] if compression == "zip" else [])]
    functions = [inspect.getsource(function) + "\n" for function in copied]
    lines = [*functions, *lines]
    imports = [*_IMPORTS.get(layout.format, [])]
    imports += ["from typing import Any"] if functions else []
    imports += ["import csv"] if layout.wrapper or not layout.quote else []
    imports += ["import io"] if _is_rewritten(layout) or compression else []
    imports += _UNPACKING[compression][0] if compression else []
    if layout.nested and layout.format not in stored.FORMATS:
        imports += ["import pyarrow as pa", f"import pyarrow.{layout.format}"]
    imports += ["import numpy as np"] if layout.sampled_from else []
    source.add_imports(imports)
    return "\n".join(lines)


def zipped_file(path: Any) -> bytes:
    """Return the one file in a zip archive, apart from hidden files."""
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        [name] = [name for name in files if not name.split("/")[-1].startswith(".")]
        return archive.read(name)


def flat_frame(table: Any) -> Any:
    """Return an Arrow table as a DataFrame, with lists and structs as text."""
    for at, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_nested(cells.type):
            table = table.set_column(at, name, pa.array(map(value_text, cells), pa.string()))
    return table.to_pandas(ignore_metadata=True)


def _functions(table: Table, wanted: Sequence[str]) -> list[Callable[..., object]]:
    """Return the reader's own functions that the code calls, and so must define."""
    layout = table.layout
    notations = {table.columns[name].notation for name in wanted}
    functions: list[Callable[..., object]] = [READERS[own] for own in READERS if own in notations]
    functions += [SHAPES[layout.shape]] if layout.shape else []
    functions += [split_items, basket_cells] if layout.format == "baskets" else []
    functions += [value_text, flat_frame] if layout.nested or layout.format == "duckdb" else []
    return [*functions, _PARSERS[layout.format]] if layout.format in _PARSERS else functions


def _listing(opening: str, values: Iterable[object], closing: str = "]", indent: str = "") -> str:
    return packed(opening, map(literal, values), closing, indent)


def _rows(table: Table) -> tuple[list[int], int | None]:
    """Return the rows to skip within the data, and how many to read if more follow."""
    layout = table.layout
    rows = _rows_read(table)
    within = [row for kept, row in enumerate(layout.dropped_rows) if row - kept < rows]
    more = len(within) < len(layout.dropped_rows)
    return [layout.first_row + row for row in within], rows if more else None


def _read_csv(table: Table, path: str, variable: str, steps: dict[str, str | None]) -> list[str]:
    layout, inner = table.layout, " " * 4
    within, rows = _rows(table)
    by_name = (
        layout.format == "csv"
        and layout.header_row is not None
        and layout.header_rows == 1
        and not (layout.row_names or layout.commented_header)
        and set(layout.renamed).isdisjoint(steps)
    )
    skipped = [row for row in range(layout.first_row) if not by_name or row != layout.header_row]
    skipped += within
    sep = layout.sep or ","
    decoded = _is_rewritten(layout) or (layout.encoding or "").startswith("utf-8")
    settings = {
        "sep": sep if sep != "," else None,
        "engine": "python" if len(sep) > 1 and sep != r"\s+" else None,
        "quotechar": layout.quote if layout.quote not in ('"', "") else None,
        "escapechar": layout.escape,
        "skipinitialspace": layout.spaces_before_quotes or None,
        "encoding": None if decoded else layout.encoding,
        "compression": None if _is_rewritten(layout) else layout.compression,
        "skiprows": (skipped if skipped[-1] >= len(skipped) else len(skipped)) if skipped else None,
        "nrows": rows,
        "skip_blank_lines": False if layout.width == 1 else None,
        "index_col": False,
        "keep_default_na": False,
    }
    arguments = [path, *(f"{key}={literal(v)}" for key, v in settings.items() if v is not None)]
    if not layout.quote:
        arguments.append("quoting=csv.QUOTE_NONE")
    if not by_name:
        own = dict(zip(layout.positions, table.columns, strict=True))
        names = [own.get(position, f"(unused {position})") for position in range(layout.width)]
        arguments.append(_listing("names=[", names, indent=inner))
    if layout.overlong:
        arguments.append(f"usecols=range({layout.width})")
    arguments.append(_na_values(table, list(steps), inner))
    if texts := [name for name, step in steps.items() if _needs_str(table.columns[name], step)]:
        pairs = (f"{literal(name)}: str" for name in texts)
        arguments.append(packed("dtype={", pairs, "}", inner))
    lines = [packed(f"{variable} = pd.read_csv(", arguments, ")")]
    if len(steps) < layout.width:
        lines.append(_listing(f"{variable} = {variable}[[", steps, "]]"))
    return lines


def _needs_str(column: Column, step: str | None) -> bool:
    """Return whether pandas must be kept from reading a column as numbers or booleans."""
    if column.kind is Kind.NUMERIC:
        return ".str." in (step or "")
    spelled = [*column.categories, *column.levels]
    return not spelled or any(_PARSED_BY_PANDAS.match(cell) for cell in spelled)


def _na_values(table: Table, names: Sequence[str], indent: str) -> str:
    """Return one list of spellings if it is right for every column, or else a list for each."""
    own = {name: ["", *table.columns[name].missing] for name in names}
    shared = sorted({cell for cells in own.values() for cell in cells})

    def holds_one(name: str) -> bool:
        values = table.frame[name]
        if table.columns[name].kind is Kind.NUMERIC:
            return any(cell.strip("-+").replace(".", "").isdecimal() for cell in shared)
        return table.columns[name].kind is not Kind.DATE and bool(values.isin(shared).any())

    if not any(map(holds_one, names)):
        return _listing("na_values=[", shared, indent=indent)
    pairs = (f"{literal(name)}: {literal(cells)}" for name, cells in own.items())
    return packed("na_values={", pairs, "}", indent)


def _is_rewritten(layout: Layout) -> bool:
    return bool(layout.wrapper or layout.stray_quotes)


def _rewrite(layout: Layout, path: str) -> list[str]:
    """Return statements that set `text` to the file's content, in a form that pandas reads."""
    lines = [f"text = {_opened(layout, path)}.read()"]
    if wrapper := layout.wrapper and literal(layout.wrapper):
        lines = [
            "# Undo what a spreadsheet added when it saved the lines without splitting them.",
            f"rows = csv.reader({_opened(layout, path)}, delimiter={wrapper})",
            f'text = "\\n".join({wrapper}.join(row).rstrip({wrapper}) for row in rows)',
        ]
    if not layout.stray_quotes:
        return lines
    sep, quote, doubled = map(literal, (layout.sep, layout.quote, layout.quote * 2))
    return [
        *lines,
        "# On these lines a lone quote is text, so quote their cells properly.",
        'lines = text.split("\\n")',
        _listing("for number in [", layout.stray_quotes, "]:"),
        f"    cells = lines[number].split({sep})",
        f"    cells = [c[1:-1] if c[1:] and c[0] == c[-1] == {quote} else c for c in cells]",
        f"    cells = [{quote} + c.replace({quote}, {doubled}) + {quote} for c in cells]",
        f"    lines[number] = {sep}.join(cells)",
        'text = "\\n".join(lines)',
    ]


def _read_arff(layout: Layout, path: str, variable: str) -> list[str]:
    commas = 'lambda found: found[1] or (found[2] or ",").expandtabs(1)'
    rewrites = (
        (COMMENTS, r'r"\1"'),
        (TABS, commas),
        (WEIGHT, r'r"\1"'),
        (_ARFF_TYPES, r'r"\1 \2 string"'),
    )
    lines = [
        f"text = {_opened(layout, path)}.read()",
        "# The parser has no end comments, tabs, weights, dates or ranges, and cuts integers.",
        *(packed("text = re.sub(", [literal(old), new, "text"], ")") for old, new in rewrites),
        f'{variable} = pd.DataFrame(arff.loads(text)["data"])',
    ]
    if layout.weights is not None:
        lines[1:1] = [
            'rows = re.split(r"(?im)^[ \\t]*@data.*", text, maxsplit=1)[1]',
            packed("rows = re.sub(", [literal(COMMENTS), r'r"\1"', "rows"], ').split("\\n")'),
            'rows = [row for row in map(str.strip, rows) if row and not row.startswith("%")]',
            f"weights = [re.match({literal(WEIGHT)}, row) for row in rows]",
        ]
        weights = "[float(found[2]) if found else 1.0 for found in weights]"
        lines.append(f"{variable}[{layout.weights}] = {weights}")
    return lines


def _read_baskets(table: Table, path: str, variable: str) -> list[str]:
    layout, name = table.layout, literal(next(iter(table.columns)))
    written = f"{literal(layout.sep)}, {literal(layout.quote)}"
    return [
        *_rewrite(layout, path),
        f'lines = text.lstrip("\\ufeff").split("\\n")[{layout.first_row}:]',
        f"cells = basket_cells(lines, {written})",
        f"{variable} = pd.DataFrame({{{name}: cells}}).head({_rows_read(table)})",
    ]


def _rows_read(table: Table) -> int:
    return table.layout.sampled_from or len(table.frame)


def _read_libsvm(layout: Layout, path: str, wanted: Sequence[str], variable: str) -> list[str]:
    pairs = '(f"feature_{pair}".replace("feature_qid", "qid").split(":") for pair in row[1:])'
    return [
        f'rows = [line.partition("#")[0].split() for line in {_opened(layout, path)}]',
        f"rows = [dict(\n    {pairs},\n    label=row[0],\n) for row in rows if row]",
        _listing(f"{variable} = pd.DataFrame(rows, columns=[", wanted, ']).fillna("0")'),
    ]


def _opened(layout: Layout, path: str) -> str:
    """Return an expression for the file as a stream of text."""
    encoding = f"encoding={literal(layout.encoding)}"
    if layout.compression:
        return f"io.TextIOWrapper({_UNPACKING[layout.compression][1].format(path)}, {encoding})"
    return f"open({path}, {encoding})"


def _load(layout: Layout, path: str) -> str:
    text = _opened(layout, path)
    if layout.compression:
        path = _UNPACKING[layout.compression][1].format(path)
    match layout.format:
        case _ if layout.nested:
            return f"flat_frame(pyarrow.{layout.format}.read_table({path}))"
        case "excel":
            arguments = [
                path,
                f"sheet_name={literal(layout.sheet)}",
                f"skiprows={layout.first_row}",
                'header=None, dtype=object, keep_default_na=False, na_values=[""]',
                'engine="calamine"',
                *([f"nrows={layout.last_row + 1 - layout.first_row}"] if layout.last_row else []),
            ]
            return packed("pd.read_excel(", arguments, ")")
        case "jsonl":
            records = f'[json.loads(line) for line in {text} if line.lstrip().startswith("{{")]'
            return packed("pd.json_normalize(", [records], ")")
        case "json" | "xml":
            rows = f"json.loads(json_text({text}.read()))"
            if layout.format == "xml":
                rows = f"xml_content(ElementTree.fromstring({text}.read().lstrip()))"
            rows += "".join(f"[{literal(key)}]" for key in layout.path)
            rows = f"{SHAPES[layout.shape].__name__}({rows})" if layout.shape else rows
            return packed("pd.json_normalize(", [rows], ")")
        case "html":
            rows = f"page_tables({text}.read())[{int(layout.sheet or 1) - 1}][{layout.first_row}:]"
            return packed("pd.DataFrame(", [rows], ")")
        case "parquet":
            # Without pandas' own metadata, a named index stays a column.
            return f'pd.read_parquet({path}, to_pandas_kwargs={{"ignore_metadata": True}})'
    return f"pd.read_feather({path})"


def _select(table: Table, wanted: Sequence[str], variable: str) -> list[str]:
    layout = table.layout
    lines = []
    if layout.merged:
        lines.append(_listing("for first, last, position in [", layout.merged, "]:"))
        lines.append(f"    {variable}.loc[first:last, position] = {variable}.at[first, position]")
    if layout.dropped_rows:
        within, rows = _rows(table)
        dropped = [row - layout.first_row for row in within]
        kept = f".drop(index={dropped})" * bool(within) + f".head({rows})" * bool(rows)
        lines.append(f"{variable} = {variable}{kept}.reset_index(drop=True)")
    if layout.format in ("json", "jsonl", "xml"):
        spelled = [layout.renamed.get(name, name) for name in wanted]
        lines.append(_listing(f"{variable} = {variable}[[", spelled, "]]"))
    else:
        positions = dict(zip(table.columns, layout.positions, strict=True))
        chosen = [positions[name] for name in wanted]
        lines.append(_listing(f"{variable} = {variable}.iloc[:, [", chosen, "]]"))
    lines.append(_listing(f"{variable}.columns = [", wanted))
    for name, position in zip(table.columns, layout.positions, strict=True):
        if position in layout.durations and name in wanted:
            column = f"{variable}[{literal(name)}]"
            lines.append(
                f'{column} = pd.to_timedelta({column}, errors="coerce").dt.total_seconds()'
            )
        if position in layout.percentages and name in wanted:
            shown = 'f"{v * 100:.15g}%" if type(v) in (int, float) and pd.notna(v) else v'
            lines.append(f"{variable}[{literal(name)}] = {variable}[{literal(name)}].map(")
            lines.append(f"    lambda v: {shown}\n)")
    return lines


def _convert(variable: str, steps: dict[str, str | None]) -> list[str]:
    """Return the statements that convert columns, in one loop for those that are alike."""
    groups: dict[str, list[str]] = {}
    for name, step in steps.items():
        if step:
            groups.setdefault(step, []).append(name)
    lines = []
    for step, names in groups.items():
        lines.append(_listing("for column in [", names, "]:"))
        *before, last = step.split("\n")
        if before or "cells." in last[1:] or not last.startswith("cells."):
            lines += [f"    cells = {own}" for own in (f"{variable}[column]", *before)]
        else:
            last = f"{variable}[column]{last.removeprefix('cells')}"
        lines.append(f"    {variable}[column] = {last}")
    return lines
