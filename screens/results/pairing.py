"""Choosing the second run of a view that compares two."""

from __future__ import annotations

from functools import partial

from foldwise.runs.store.state import RunSummary
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.results.page import ResultsPage
from foldwise.text.numbers import score
from foldwise.views.progress import with_target


def ask_for_other(screen: BaseScreen, page: ResultsPage) -> None:
    work(screen, screen.session.store.summaries, partial(_pick, screen, page), group="others")


def _pick(screen: BaseScreen, page: ResultsPage, summaries: list[RunSummary]) -> None:
    def chosen(reference: str) -> None:
        with errors_shown(screen.app):
            page.run.pair_with(screen.session.store.find(reference))
            page.redraw()

    if (run := screen.session.run) is None:
        return
    this = run.summary()
    others = {
        one.run: (
            one.name or one.model or "",
            with_target(one.table, one.target),
            score(one.score),
        )
        for one in sorted(summaries, key=lambda one: one.target != this.target)
        if one.score is not None and one.analysis == this.analysis and one.run != this.run
    }
    if others:
        screen.app.push_screen(Pick("Set beside which run?", others), if_answered(chosen))
    else:
        screen.notify("There is no other finished run yet. Change the model and run again.")
