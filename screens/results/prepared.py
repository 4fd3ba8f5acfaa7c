"""A run's views, drawn and arranged once, and ahead of the key that shows them."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from functools import partial

from textual.dom import DOMNode
from textual.geometry import Size

from foldwise.screens.idle import AHEAD, MOST_COLUMNS, Idle
from foldwise.screens.results.arranging import Arrangement, Content, arrange
from foldwise.screens.results.body import ResultsBody
from foldwise.screens.results.cards import own_cards, related_cards, related_plot
from foldwise.screens.results.fetching import NotAsked
from foldwise.screens.results.open_run import Drawn, OpenRun
from foldwise.screens.results.position import ViewPosition
from foldwise.views.result_view import RunContext
from foldwise.widgets.appearance import look_of
from foldwise.widgets.dashboard import Card, stretches


class PreparedViews:
    """Call `forget` after any change but a move to another view."""

    def __init__(self, run: OpenRun, body: ResultsBody, screen: DOMNode, idle: Idle) -> None:
        self._run, self._body, self._screen, self._idle = run, body, screen, idle
        self._known: dict[tuple[str, Size | None], tuple[Drawn, Arrangement]] = {}
        self._cards: list[Card] = []

    def forget(self) -> None:
        self._known.clear()
        self._screen.workers.cancel_group(self._screen, AHEAD)

    def get(self, position: ViewPosition, size: Size | None) -> tuple[Drawn, Arrangement]:
        """Return the view at `position`, arranged within `size`, or bare if that is None."""
        run, context, view = self._run, self._run.context, position.view
        assert context is not None
        if (key := (view.name, size)) not in self._known:
            drawn = run.draw(view, position.chosen(view))
            panes = own_cards(context, position, run.fetcher) if size else ()
            if size and view.paired and context.other:
                for sibling in position.siblings:  # This asks for the charts that go under it.
                    run.draw(sibling, position.chosen(sibling))
            # A message has no title, and a plot would distract from it.
            is_message = not (drawn.view.title or view.paired)
            plot = tuple if is_message else partial(related_plot, context, copy(position))
            # Panes beside a plot would all be drawn again at each step of a shared choice.
            is_stepped = any(own.arrows and own.shared for own in view.choices)
            alone = is_stepped and stretches(drawn.view.blocks)
            related = tuple if alone else partial(self._related, context, position)
            content = Content(drawn.view, panes, related, plot)
            self._known[key] = drawn, arrange(content, size, look_of(self._screen.app))
        return self._known[key]

    def _related(self, run: RunContext, position: ViewPosition) -> list[Card]:
        """Return the related cards. Those shown last are reused, since they keep their layouts."""
        cards, before = related_cards(run, position), self._cards
        self._cards = [next((old for old in before if old == card), card) for card in cards]
        return self._cards

    def prepare_neighbours(self, position: ViewPosition, size: Size | None) -> None:
        """While the user is idle, draw the views that are one key away and need no computing."""

        async def steps() -> None:
            for near in position.neighbours():
                await self._idle.pause(self._screen)
                with suppress(NotAsked):
                    with self._run.fetcher.not_asking():
                        _, arranged = self.get(near, size)
                    for step in self._body.steps_to_prepare(arranged):
                        await self._idle.pause(self._screen)
                        step()

        if self._run.context and len(self._run.context.result.features) <= MOST_COLUMNS:
            self._idle.run(self._screen, steps)
