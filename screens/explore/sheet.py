"""A page of the Explore screen, with the views of its entries that have been computed."""

from __future__ import annotations

from typing import NamedTuple

from foldwise.screens.explore.sharing import Shares
from foldwise.views.blocks import View
from foldwise.views.explore.pages import Listing, Page, PairGrid

_MOST_VIEWS = 48

Cursor = tuple[int, int]
"""A heatmap's row and column, or 0 and a list's row."""


class Screenful(NamedTuple):
    """The entries whose views are shown together: some of a list, or of a heatmap's row."""

    row: int
    places: range
    brief: bool
    width: int = 0
    """The width of all the panes, if one entry takes them alone."""

    def key(self, at: int) -> tuple[int, int, bool, int]:
        return self.row, at, self.brief, self.width


class Sheet:
    """Computes each view of a page once."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._views: dict[tuple[int, int, bool, int], View] = {}

    def cursor(self, row: int | None) -> Cursor:
        """Return where the cursor starts: on a list's `row`, or the first entry worth a look."""
        if isinstance(self.page, Listing):
            return 0, self.page.start if row is None else row
        return self.page.start if isinstance(self.page, PairGrid) else (0, 0)

    def screenful(self, cursor: Cursor, shares: Shares) -> Screenful:
        """Return the entries to show with the cursor's."""
        page, (row, at) = self.page, cursor
        if isinstance(page, View):
            return Screenful(0, range(1), False)
        total = len(page.entries if isinstance(page, Listing) else page.matrix.columns)
        start = page.start if isinstance(page, Listing) else 0
        alone = isinstance(page, Listing) and any(own.alone for own in page.entries[:1])
        if alone and at == 0:
            return Screenful(row, range(1), shares.brief, shares.left.width)
        first = max(min(at - (at - start) % shares.count, total - shares.count), int(alone))
        return Screenful(row, range(total)[first : first + shares.count], shares.brief)

    def known_views(self, wanted: Screenful) -> list[View] | None:
        """Return the views, if all have been computed."""
        if isinstance(self.page, View):
            return [self.page]
        found = [self._views.get(wanted.key(at)) for at in wanted.places]
        return [view for view in found if view] if all(found) else None

    def views(self, wanted: Screenful) -> list[View]:
        """Return the views. It can be slow, so call it in a thread."""
        return [self._view(*wanted.key(at)) for at in wanted.places]

    def _view(self, row: int, at: int, brief: bool, width: int) -> View:
        page = self.page
        if isinstance(page, View):
            return page
        if (view := self._views.get(key := (row, at, brief, width))) is None:
            entry = page.entries[at] if isinstance(page, Listing) else page.entry(row, at)
            draw = entry.brief if brief and entry.brief else entry.draw
            view = entry.alone(width) if entry.alone else draw()
            # A new dictionary, since another thread may be reading the old one.
            self._views = dict([*self._views.items()][-_MOST_VIEWS:]) | {key: view}
        return view
