"""Date columns."""

import re

import numpy as np
import pyarrow as pa

from foldwise.datasets.calendars import LAST_SHORT_YEAR, MONTHS, Calendar, read_calendar
from foldwise.datasets.cells import Distinct, matching, spread
from foldwise.datasets.reading import Kind
from foldwise.datasets.rules import Finding, Rules, Typed, gap_findings, stray_findings
from foldwise.datasets.table import Column
from foldwise.datasets.wording import quoted

_LOOKS_LIKE_A_DATE = (
    rf"(?i)^(\d+[-/.]\d+[-/.]\d|\d{{4}}[-/M]\d\d$|\d{{4}}[- ]({MONTHS})|"
    rf"\d\d?/\d{{4}}$|.{{0,14}}({MONTHS}).{{0,12}}\d\d)"
)
_ZONED = r":\d\d(\.\d+)? ?[-+]\d\d:?\d\d$"
_IN_UTC = Finding("Times with a zone are given in UTC", None)
_LOCAL = Finding("Times are kept as the clock showed them, whatever their named zone,", None)
_SHORT_YEARS = Finding(
    f"Two-digit years are read as {LAST_SHORT_YEAR - 99} to {LAST_SHORT_YEAR}", "kind"
)


def stored_dates(cells: pa.ChunkedArray, rules: Rules) -> Typed:
    """Read a column that its format holds as timestamps."""
    values = np.array(cells.cast(pa.timestamp("us"), safe=False))
    zoned = cells.type.tz not in (None, "UTC")
    return Typed(Column(name=rules.name, kind=Kind.DATE), values, [_IN_UTC] if zoned else [])


def written_dates(column: Distinct, rules: Rules) -> Typed | None:
    """Read dates, with one order of day and month. None if the column is better read otherwise."""
    column, met = column.lacking(rules.gaps.added), column.tally(column.among(rules.gaps.added))
    forced = rules.kind is Kind.DATE
    probe = spread(column.texts.drop_null(), 200)
    if not forced and matching(probe, _LOOKS_LIKE_A_DATE).sum() < max(len(probe) / 4, 1):
        return None
    calendar, dayfirst, findings = _settled(column, rules)
    others = column.tally(column.present & ~calendar.read)
    met |= {cell: rows for cell, rows in others.items() if rules.gaps.among_figures(cell)}
    strays = {cell: rows for cell, rows in others.items() if cell not in met}
    dates = column.rows(calendar.read)
    few = sum(strays.values()) <= max(0.1 * dates, min(3, (dates + 1) // 4))
    if not forced and not (dates and few and rules.gaps.kept.isdisjoint(strays)):
        return None
    if matching(probe, _ZONED).any():
        findings.append(_IN_UTC)
    if any(re.search(r" (?!GMT$)[A-Z]{2,3}T", format) for format in calendar.formats):
        findings.append(_LOCAL)
    if any("%y" in format for format in calendar.formats):
        findings.append(_SHORT_YEARS)
    typed = Column(
        name=rules.name,
        kind=Kind.DATE,
        missing=tuple(sorted({*met, *rules.gaps.added})),
        strays=sum(strays.values()),
        padded=column.padded,
        plain=column.plain,
        date_formats=calendar.formats,
        dayfirst=dayfirst,
    )
    findings += [*stray_findings(strays, "date"), *gap_findings(met, rules.gaps)]
    return Typed(typed, calendar.values[column.codes], findings)


def _settled(column: Distinct, rules: Rules) -> tuple[Calendar, bool | None, list[Finding]]:
    """Read the dates in the order that fits more of them, or else in the likelier one."""
    numbers = rules.kind is Kind.DATE
    earlier = rules.like.dayfirst if rules.like else None
    told = [
        order for order in (rules.dayfirst, rules.habits.dayfirst, earlier) if order is not None
    ]
    european = rules.habits.semicolons or rules.habits.decimal == ","
    dotted = matching(spread(column.texts, 200), r"^\d\d?\.").any()
    dayfirst = told[0] if told else bool(european or dotted)

    calendar = read_calendar(column.texts, dayfirst=dayfirst, numbers=numbers)
    if not matching(column.texts, r"^\d\d?[-/.]\d").any():
        return calendar, None, []
    swapped = read_calendar(column.texts, dayfirst=not dayfirst, numbers=numbers)
    lead = column.rows(calendar.read) - column.rows(swapped.read)
    if lead < 0:
        calendar, swapped, dayfirst = swapped, calendar, not dayfirst
    if not calendar.ordered:
        return calendar, None, []

    remark = ""
    doubtful = calendar.read & (~swapped.read | (calendar.values != swapped.values))
    if lead < 0 and rules.dayfirst is not None:
        example = column.texts[int((calendar.read & ~swapped.read).argmax())].as_py()
        remark = f"The order that was asked for does not fit {quoted(example)}."
    elif lead == 0 and not told and doubtful.any():
        example = column.texts[int(doubtful.argmax())].as_py()
        remark = (
            f"The order is ambiguous, since {quoted(example)} can be read either way: choose with "
            "--dayfirst or --monthfirst."
        )
    what = f"Dates are read {'day' if dayfirst else 'month'} first"
    return calendar, dayfirst, [Finding(what, "dayfirst", remark=remark)]
