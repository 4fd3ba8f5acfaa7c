"""A table's alerts, each with its fix and the chart behind it."""

from functools import partial
from typing import cast

import numpy as np

from foldwise.engine.alert import Alert
from foldwise.engine.data_checks import CHECKS
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.stats.copies import find_copies
from foldwise.text.numbers import count
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.explore.columns import (
    column_view,
)
from foldwise.views.explore.formatting import alert_line, as_flags, is_fixed
from foldwise.views.explore.groups import along_rows
from foldwise.views.explore.pages import Choices, Entry, Listing, Page
from foldwise.views.links import Link
from foldwise.views.prose import SIGNS


def alerts_page(profile: Profile, _: Choices) -> Page:
    if not (alerts := profile.alerts):
        more = "" if profile.problem else " Leaks and imbalance show once there is a target."
        return View("Alerts", (Line(f"No alerts.{more}", "good"),))
    rows = [(f"{SIGNS[alert.severity.value]} {alert.code}", alert.message) for alert in alerts]
    entries = [
        Entry(
            " ".join(row),
            partial(_alert_view, profile, alert, evidence=True),
            tuple(alert.columns),
            alert.fix,
            partial(_alert_view, profile, alert, evidence=False),
        )
        for row, alert in zip(rows, alerts, strict=True)
    ]
    grid = Grid((), rows, text_columns=(0, 1), asides=(1,))
    return Listing(count(len(alerts), "alert"), grid, entries, wide=True, enter="fix")


def _alert_view(profile: Profile, alert: Alert, *, evidence: bool) -> View:
    """Return an alert and its fix, and its first column's chart: without `evidence`, if it fits."""
    blocks: list[Block] = [alert_line(alert)]
    if alert.code in CHECKS:
        blocks.append(Line(CHECKS[alert.code].help, "muted"))
    if fix := alert.fix:
        label = "Agree, and clear this alert" if is_fixed(profile, alert) else fix.label
        blocks += [Line(f"Fix: {label}."), Line(as_flags(fix), "muted")]
    title = f"{alert.code}: {', '.join(alert.columns)}".removesuffix(": ")
    names = [name for name in alert.columns if name in profile.summary.columns]
    links = column_view(profile, names[0]).links[:1] if names else ()
    if alert.code == "duplicates":
        links = (_to_copies(profile),)
    charts = tuple(cast(Block, link.block) for link in links)
    if evidence:
        return View(title, (*blocks, *charts), links)
    return View(title, tuple(blocks), links, lambda: charts)


def _to_copies(profile: Profile) -> Link:
    """Return the link of a chart of where the rows that have a copy lie."""
    table = profile.table
    codes = np.full(len(table.frame), -1)
    codes[find_copies(table, [outcome.name for outcome in profile.outcomes]).rows] = 0
    return along_rows(table, codes, ["Copies"], "copies")[1]
