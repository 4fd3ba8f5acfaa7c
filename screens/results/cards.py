"""The panes of a larger window: a view's own, and those that fill the space that a view leaves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from foldwise.charts.chart import Chart
from foldwise.charts.draw import Stretching
from foldwise.errors import FoldwiseError
from foldwise.screens.results.fetching import Fetcher, NotComputed
from foldwise.screens.results.position import ViewPosition
from foldwise.views.blocks import Block, Grid, Line, View, charts_in
from foldwise.views.links import OtherView
from foldwise.views.result_view import ResultView, RunContext, Tile
from foldwise.widgets.dashboard import Card, Cards

_MOST_RELATED = 8


def own_cards(run: RunContext, position: ViewPosition, fetcher: Fetcher) -> Cards:
    """Return the current view's panes, asking the worker for any cheap explanation they lack."""
    view = position.view
    if view.panes is None:
        return ()

    def card(tile: Tile) -> Card:
        try:
            return _card(tile, _blocks(tile, run, position))
        except NotComputed as missing:
            if fetcher.needs_consent(missing.request):
                return _card(tile, [Line("Open this to compute it.", "muted")])
            fetcher.ask(missing.request)
            return _card(tile, [Line("Computing…", "muted")])
        except FoldwiseError as error:
            return _card(tile, [Line(str(error), "muted")])

    with suppress(NotComputed, FoldwiseError):  # The view itself then asks, or gives the cause.
        return [[card(tile) for tile in row] for row in _tiles(view, run, position)]
    return ()


def related_cards(run: RunContext, position: ViewPosition) -> list[Card]:
    """Return the charts of the group's other views, then of the overview, that are ready."""
    return list(islice(_related(run, position), _MOST_RELATED))


def related_plot(run: RunContext, position: ViewPosition) -> tuple[Block, ...]:
    """Return the first related plot, for a small window to show under a short view."""
    for card in _related(run, position):
        if isinstance(plot := card.view.blocks[0], Stretching):
            return (replace(plot, title=f"See also: {card.view.title}"),)
    return ()


def _of_both(run: RunContext, position: ViewPosition) -> Iterator[Card]:
    """Yield the other charts of two runs. One run's own would not say whose they are."""
    for view in position.siblings:
        if view.paired and view is not position.view:
            tile = Tile(view.title, view.name)
            with suppress(NotComputed, FoldwiseError):
                for chart in charts_in(View("", tuple(_blocks(tile, run, position)))):
                    yield _card(tile, [chart])


def _related(run: RunContext, position: ViewPosition) -> Iterator[Card]:
    if position.view.paired and run.other:
        yield from _of_both(run, position)
        return
    near = [view for view in position.siblings if not (view.paired or view.panes)]
    tiles = [Tile(view.title, view.name) for view in near]
    with suppress(NotComputed, FoldwiseError):
        for sized in (run, replace(run, room="large")):  # The largest has further charts.
            tiles += [tile for row in _tiles(position.views[0], sized, position) for tile in row]
    seen = {position.view.name}
    for tile in tiles:
        if tile.view not in seen:
            with suppress(NotComputed, FoldwiseError):
                if charts := charts_in(View("", tuple(_blocks(tile, run, position)))):
                    seen.add(tile.view)
                    yield _card(replace(tile, width=1), charts[:1])


def _tiles(view: ResultView, run: RunContext, position: ViewPosition) -> Sequence[Sequence[Tile]]:
    if view.panes is None:
        return ()
    return view.panes(replace(run, chosen=view.choice_values(run, position.chosen(view))))


def _blocks(tile: Tile, run: RunContext, position: ViewPosition) -> Sequence[Block]:
    if tile.blocks:
        return tile.blocks()
    view = position.named(tile.view)
    return view.draw(run, position.chosen(view)).blocks if view else ()


def _card(tile: Tile, blocks: Sequence[Block]) -> Card:
    """Return a tile's card. The title of its first block moves into the frame."""
    title, first = tile.title, blocks[0] if blocks else None
    if isinstance(first, Chart | Grid) and first.title:
        title, blocks = first.title, (replace(first, title=""), *blocks[1:])
    return Card(View(title, tuple(blocks)), OtherView(tile.view) if tile.view else None, tile.width)
