"""A view's recent layouts, kept for as long as the view is."""

import weakref

from foldwise.charts.look import Look
from foldwise.views.blocks import View
from foldwise.views.layout import Page, lay_out

_MOST = 6
"""For measuring, and for showing with and without a scrollbar."""
_PAGES: dict[int, dict[object, Page]] = {}
"""By the view's id, since a view holds lists and so has no hash."""


def page_of(view: View, width: int, height: int | None, look: Look, *, fill: bool = False) -> Page:
    """Return the view as `lay_out` draws it. The page is shared, and must not be changed."""
    if id(view) not in _PAGES:
        weakref.finalize(view, _PAGES.pop, id(view))
    pages, room = _PAGES.setdefault(id(view), {}), (width, height, look, fill)
    if room not in pages:
        if len(pages) == _MOST:
            del pages[next(iter(pages))]
        pages[room] = lay_out(view.blocks, width, height, look, fill=fill, filler=view.filler)
    return pages[room]
