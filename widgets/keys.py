"""The keys that the widgets share. The key table lists them by id, and may move them."""

from textual.binding import Binding


def _key(name: str, keys: str, action: str, description: str) -> Binding:
    return Binding(keys, action, description, show=False, id=name)


UP = _key("move.up", "up,k", "up", "Move up")
DOWN = _key("move.down", "down,j", "down", "Move down")
LEFT = _key("move.left", "left,h", "left", "Move left, or fold a branch")
RIGHT = _key("move.right", "right,l", "right", "Move right, or unfold a branch")
PAGE_UP = _key("move.page_up", "pageup", "page_up", "Move up a page")
PAGE_DOWN = _key("move.page_down", "pagedown", "page_down", "Move down a page")
PAGE_LEFT = _key("move.page_left", "shift+left,H", "page_left", "Move left a page of columns")
PAGE_RIGHT = _key("move.page_right", "shift+right,L", "page_right", "Move right a page of columns")
FIRST = _key("move.first", "home,g", "first", "Go to the top")
LAST = _key("move.last", "end,G", "last", "Go to the bottom")
CHOOSE = _key("choose", "enter", "choose", "Choose or open what is under the cursor")
ZOOM = _key("zoom", "z", "zoom", "Zoom a chart to the full screen, and back")

VERTICAL = (UP, DOWN, PAGE_UP, PAGE_DOWN, FIRST, LAST)
HORIZONTAL = (LEFT, RIGHT, PAGE_LEFT, PAGE_RIGHT)
