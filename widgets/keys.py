"""The keys that widgets and dialogs bind for themselves. The key table lists them by id."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App
from textual.binding import Binding

from foldwise.widgets.key_names import spell


def _key(name: str, keys: str, description: str) -> Binding:
    return Binding(keys, name.rpartition(".")[2], description, show=False, id=name)


UP = _key("move.up", "up,k", "Move up")
DOWN = _key("move.down", "down,j", "Move down")
LEFT = _key("move.left", "left,h", "Move left, or fold a branch")
RIGHT = _key("move.right", "right,l", "Move right, or unfold a branch")
PAGE_UP = _key("move.page_up", "pageup", "Move up a page")
PAGE_DOWN = _key("move.page_down", "pagedown", "Move down a page")
PAGE_LEFT = _key("move.page_left", "shift+left,H", "Move left a page of columns")
PAGE_RIGHT = _key("move.page_right", "shift+right,L", "Move right a page of columns")
FIRST = _key("move.first", "home,g", "Go to the top")
LAST = _key("move.last", "end,G", "Go to the bottom")
NEXT = _key("move.next", "tab", "Go to the next field or pane")
PREVIOUS = _key("move.previous", "shift+tab", "Go to the previous field or pane")
CHOOSE = _key("choose", "enter", "Choose or open what is under the cursor")
TOGGLE = _key("toggle", "space", "Fold a branch, or change a field")

VERTICAL = (UP, DOWN, PAGE_UP, PAGE_DOWN, FIRST, LAST)
HORIZONTAL = (LEFT, RIGHT, PAGE_LEFT, PAGE_RIGHT)
MOVING = (*VERTICAL, *HORIZONTAL, NEXT, PREVIOUS, CHOOSE, TOGGLE)

ZOOM = _key("zoom", "z", "Zoom a chart to the full screen, and back")
BACK = _key("back", "escape", "Go back, or clear a filter")
FILTER = _key("filter", "slash", "Filter what is listed")
SORT = _key("sort", "s", "Sort by this column: up, down, then not at all")
COPY = _key("copy", "y", "Copy what is shown to your clipboard")
HELP = _key("help", "question_mark,f1", "Explain what has focus, and list the keys")
QUIT = _key("quit", "q,ctrl+c,ctrl+q", "Quit; a running job goes on")

CLOSE = _key("dialog.close", "escape", "Close a dialog, or leave a field of the form")
ACCEPT = _key("dialog.accept", "enter", "Accept what is typed, chosen or ticked")
LIST_UP = _key("dialog.up", "up", "Move up the list while typing")
LIST_DOWN = _key("dialog.down", "down", "Move down the list while typing")
LIST_PAGE_UP = _key("dialog.page_up", "pageup", "Move up a page while typing")
LIST_PAGE_DOWN = _key("dialog.page_down", "pagedown", "Move down a page while typing")
COMPLETE = _key("dialog.complete", "tab", "Complete a path, a name or a join's keys")
TICK = _key("dialog.tick", "space", "Tick a row, or clear its tick")
TICK_ALL = _key("dialog.tick_all", "tab", "Tick all the rows that are listed, or none")
YES = _key("dialog.yes", "y,Y", "Answer yes")
NO = _key("dialog.no", "n,N", "Answer no")
FILE = _key("predict.file", "f", "In Predict, choose a file to predict")
RETRAIN = _key(
    "predict.retrain", "a", "In Predict, retrain on all rows; in a check, with the new ones"
)
SAVE_PREDICTIONS = _key("predict.save", "e,w", "In a file's predictions, save them")
NOTES = _key("predict.notes", "n", "In a file's predictions, read all the notes")
PREVIOUS_ROW = _key("explain.previous_row", "left_square_bracket", "Explain the previous row")
NEXT_ROW = _key("explain.next_row", "right_square_bracket", "Explain the next row")
RECORD = _key("explain.record", "v", "In a row's explanation, show all its values")
MEANS = _key("groups.means", "m", "In a frequency table, choose the columns to average")
EXACT = _key("groups.exact", "v", "In a frequency table, switch between ranges and values")

_IN_LISTS = (LIST_UP, LIST_DOWN, LIST_PAGE_UP, LIST_PAGE_DOWN)
STEERING = tuple(replace(key, action=f"steer({key.action!r})") for key in _IN_LISTS)
"""Bindings that move a list's cursor while a text field has focus."""
WHILE_TYPING = (CLOSE, ACCEPT, *_IN_LISTS, COMPLETE, TICK, TICK_ALL)
IN_DIALOGS = (
    *WHILE_TYPING,
    YES,
    NO,
    MEANS,
    EXACT,
    FILE,
    RETRAIN,
    SAVE_PREDICTIONS,
    NOTES,
    PREVIOUS_ROW,
    NEXT_ROW,
    RECORD,
)

_remapped: WeakKeyDictionary[App[Any], Mapping[str, str]] = WeakKeyDictionary()


def bound_to(action: str, *bindings: Binding) -> list[Binding]:
    """Return the same keys, bound to another action."""
    return [replace(binding, action=action) for binding in bindings]


def remap(app: App[Any], keymap: Mapping[str, str]) -> None:
    """Remap bindings of `app`, by id. An empty string leaves a binding without a key."""
    _remapped[app] = keymap
    # Textual reads an empty string as "keep the default keys".
    app.set_keymap({name: keys or "unbound" for name, keys in keymap.items()})


def first_name(app: App[Any], binding: Binding) -> str:
    """Return Textual's name for the first key that a binding has in `app`, if it has any."""
    return _remapped.get(app, {}).get(str(binding.id), binding.key).partition(",")[0]


def key_of(app: App[Any], binding: Binding) -> str:
    """Return the display name of a binding's first key, after the user's remapping."""
    return spell(first_name(app, binding))
