"""Plain pandas expressions that turn one column's `cells` into its values."""

import re

from foldwise.codegen.literals import literal
from foldwise.datasets.cells import PADDING
from foldwise.datasets.kinds.calendars import (
    ISO,
    LAST_SHORT_YEAR,
    NUMBERED,
    PERIODS,
    UNIX_UNITS,
    shape_of,
)
from foldwise.datasets.kinds.numerals import BARE_FRACTION, LEDGER_DASHES, MINUS, number_pattern
from foldwise.datasets.kinds.numeric import missing_numbers
from foldwise.datasets.kinds.times import READERS, STORED_SECONDS
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table


def conversion(table: Table, name: str, *, parsed: bool) -> str | None:
    """Return the expressions, one a line, that are applied to `cells` in turn.

    `parsed` means that the cells come from `read_csv`. None means that no step is needed.
    """
    column = table.columns[name]
    tidy = []
    if not column.plain:
        tidy.append(f'cells.str.strip({literal(PADDING)}).str.normalize("NFC")')
        tidy.append('cells.str.replace("\\xa0", " ")')
    elif column.padded:
        tidy.append("cells.str.strip()")
    if tidy or (column.missing and not parsed):
        tidy.append(f"cells.mask(cells.isin({literal(['', *column.missing])}))")
    if column.kind is Kind.EMPTY:
        return 'float("nan")'
    if column.kind is Kind.NUMERIC:
        steps = _numbers(column, tidy, parsed, table.frame[name].dtype.name)
        if column.too_large:
            steps.append(f"cells.mask(cells.abs() >= {column.limit:g})")
    elif column.kind is Kind.DATE:
        steps = [*tidy, *_dates(column)]
    else:
        # read_csv leaves the line ends inside a cell as the file spells them.
        if parsed and table.frame[name].str.contains("\n", regex=False).any():
            tidy.insert(0, r'cells.str.replace("\r\n", "\n")')
        steps = _words(column, tidy, parsed)
    if not parsed and (column.kind is not Kind.NUMERIC or any(".str." in s for s in steps)):
        steps.insert(0, 'cells.astype("str")')
    return "\n".join(steps) or None


def _numbers(column: Column, tidy: list[str], parsed: bool, dtype: str) -> list[str]:
    steps = [*tidy, *(_substitution(*rewrite) for rewrite in column.rewrites or ())]
    if column.notation in READERS:
        bare = r'cells.where(cells.str.fullmatch(r"\d+(\.\d+)?")).astype(float)'
        return [*steps, f"{READERS[column.notation].__name__}(cells).fillna({bare})"]
    if not column.plain:
        steps.append('cells.str.normalize("NFKC")')
        steps += [_substitution(*pair) for pair in {MINUS: "-", **LEDGER_DASHES}.items()]
    if column.both_marks:
        steps.append(_substitution(BARE_FRACTION, r"\1,\2"))
    written = column.symbol or column.thousands or column.decimal == "," or not column.plain
    if written and column.strays:
        pattern = number_pattern(column.decimal, column.symbol)
        steps.append(f"cells.where(cells.str.match({literal(pattern)}))")
    if column.symbol:
        steps.append(f'cells.str.replace({literal(column.symbol)}, "").str.replace(" ", "")')
    if not column.plain:
        marks = f"[ '’){',' if column.decimal == '.' else '.'}]"
        steps.append(f'cells.str.replace({literal(marks)}, "", regex=True).str.replace("(", "-")')
    elif column.thousands:
        steps.append(f'cells.str.replace({literal(column.thousands)}, "")')
    if column.decimal == ",":
        steps.append('cells.str.replace(",", ".")')
    missing = sorted(set(missing_numbers(column.missing, column.decimal).values()))
    if steps or column.strays or missing or not parsed:
        cast = "" if parsed else f".astype({literal(dtype)})"
        steps.append(f'pd.to_numeric(cells, errors="coerce"){cast}')
    if missing:
        steps.append(f"cells.mask(cells.isin({literal(missing)}))")
    return [*steps, "cells.div(3600)"] if column.notation == STORED_SECONDS else steps


def _substitution(pattern: str, replacement: str) -> str:
    return f"cells.str.replace({literal(pattern)}, {literal(replacement)}, regex=True)"


def _dates(column: Column) -> list[str]:
    formats = column.date_formats or (ISO,)

    def parsed(format: str) -> str:
        cells = "cells"
        if (shape := shape_of(format)) and (format != ISO or len(formats) > 1):
            cells = f"cells.where(cells.str.fullmatch({literal(shape)}))"
        replacements, format = PERIODS.get(format, ([], format))
        cells += "".join(_substitution(*own).removeprefix("cells") for own in replacements)
        numbers = f"{cells}.astype(float)"
        if format == "excel":
            return (
                f'pd.to_datetime({numbers}, unit="D", origin="1899-12-30", utc=True).dt.round("s")'
            )
        if format in UNIX_UNITS:
            return f'pd.to_datetime({numbers}, unit="{UNIX_UNITS[format]}", utc=True)'
        dates = f'pd.to_datetime({cells}, format={literal(format)}, errors="coerce", utc=True)'
        if "%y" in format:
            earlier = f"d.mask(d.dt.year > {LAST_SHORT_YEAR}, d - pd.DateOffset(years=100))"
            return f"{dates}.pipe(lambda d: {earlier})"
        return dates

    first, *others = map(parsed, formats)
    return [
        *([_substitution(r"^(\d+)\.0$", r"\1")] if NUMBERED.keys() & formats else []),
        first + "".join(f".combine_first({other})" for other in others),
        'cells.dt.tz_localize(None).dt.as_unit("us")',
    ]


def _words(column: Column, tidy: list[str], parsed: bool) -> list[str]:
    steps = list(tidy)
    levels = dict(column.levels)
    if not parsed:
        # Other formats give true and false, and whole numbers, in pandas' spelling.
        spelled = {*column.categories, *column.levels}
        own = {cell.title(): cell for cell in spelled if cell.lower() in ("true", "false")}
        own |= {f"{cell}.0": cell for cell in spelled if re.fullmatch(r"-?[1-9]\d*|0", cell)}
        levels |= {key: levels.get(own[key], own[key]) for key in sorted(own.keys() - spelled)}
        steps += [] if tidy else ['cells.mask(cells == "")']
    if levels:
        steps.append(f"cells.replace({literal(levels)})")
    if column.kind is not Kind.TEXT:
        steps.append('cells.astype("category")')
    return steps
