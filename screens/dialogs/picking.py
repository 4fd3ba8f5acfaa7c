"""Dialogs for choosing one or several items from a list. Typing filters the list."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, TypeAlias, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.screens.dialogs.basic import CANCEL, Dialog
from foldwise.views.blocks import Grid, SparkColumn
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.text_field import TextField

T = TypeVar("T")
Choices: TypeAlias = Sequence[str] | Mapping[str, Sequence[str]]
"""Names, or names with the cells to show beside them."""
Shapes: TypeAlias = Mapping[str, Sequence[float]]
"""The heights of a sparkline to show beside each name."""

_SHORT_ROW = 66
_WIDE_SCREEN = 100


def narrow(choices: Mapping[str, Sequence[str]], typed: str) -> list[str]:
    """Return the names that match, the closest first.

    >>> narrow({"Pclass": [], "class": [], "Age": ["by class"], "Sex": []}, "class")
    ['class', 'Pclass', 'Age']
    """
    wanted = typed.strip().casefold()

    def closeness(name: str) -> tuple[bool, ...]:
        own = name.casefold()
        beside = " ".join(choices[name]).casefold()
        return own == wanted, own.startswith(wanted), wanted in own, wanted in f"{own} {beside}"

    found = [name for name in choices if any(closeness(name))]
    return sorted(found, key=closeness, reverse=True) if wanted else found


class _Search(TextField):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Pass the space bar on to the dialog, which may use it to tick a row."""
        return key != "space" and super().check_consume_key(key, character)


class _Chooser(Dialog[T]):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.STEERING]

    def __init__(
        self, title: str, choices: Choices, current: str | None, help: str, shapes: Shapes | None
    ) -> None:
        super().__init__(title)
        self._shapes = shapes
        self.choices = choices if isinstance(choices, Mapping) else dict.fromkeys(choices, ())
        self.shown = list(self.choices)
        self._help = help
        self._list = PickList(empty="Nothing matches. Backspace widens the search.")
        self._list.can_focus, self._list.steered = False, True
        self.draw(next((at for at, name in enumerate(self.shown) if name == current), 0))

    @property
    def highlighted(self) -> str | None:
        return None if self._list.index is None else self.shown[self._list.index]

    def lead(self, name: str) -> tuple[str, ...]:
        """Return a row's leading cells: any tick box, then the name."""
        return (name,)

    def draw(self, index: int | None = None) -> None:
        rows = [(*self.lead(name), *self.choices[name]) for name in self.shown]
        columns = tuple(range(max(map(len, rows), default=1)))
        asides = columns[len(self.lead("")) :]
        grid = Grid((), rows, text_columns=columns, asides=asides)
        if self._shapes:
            heights = [self._shapes.get(name, ()) for name in self.shown]
            grid = replace(grid, charts=(SparkColumn(heights, after=len(self.lead(""))),))
        self._list.show(grid, index)

    def body(self) -> ComposeResult:
        if self._help:
            yield Caption(self._help, "muted")
        yield _Search(placeholder="type to narrow the list")
        yield self._list

    def on_resize(self) -> None:
        room = self.size.height - (10 if self._help else 8)
        most, height = (max(min(len(rows), room), 1) for rows in (self.choices, self.shown))
        self._list.styles.height = height
        # The margin keeps the field where it is, while a narrowed list shrinks.
        self.query_one("#dialog").styles.margin = (0, 0, most - height, 0)
        cut = any(len(name) + sum(map(len, own)) > _SHORT_ROW for name, own in self.choices.items())
        self.query_one("#dialog").set_class(cut and self.size.width > _WIDE_SCREEN, "wide")

    def on_input_changed(self, changed: TextField.Changed) -> None:
        if (shown := narrow(self.choices, changed.value)) != self.shown or changed.value:
            self.shown = shown
            self.draw(0)
            self.on_resize()

    async def action_steer(self, move: str) -> None:
        await self._list.run_action(move)


class Pick(_Chooser[str]):
    """Closes with the name that was chosen."""

    HINTS: ClassVar[LabelledKeys] = {
        "move": [keys.LIST_UP, keys.LIST_DOWN],
        "choose": [keys.ACCEPT],
        **CANCEL,
    }

    def __init__(
        self,
        title: str,
        choices: Choices,
        current: str | None = None,
        help: str = "",
        *,
        shapes: Shapes | None = None,
    ) -> None:
        super().__init__(title, choices, current, help, shapes)

    def on_input_submitted(self) -> None:
        self.action_choose()

    def on_pick_list_selected(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        if self.highlighted is not None:
            self.answer(self.highlighted)


class PickMany(_Chooser[list[str]]):
    """Closes with the ticked names, in the order that they were ticked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        replace(key, priority=True) for key in (keys.TICK, keys.TICK_ALL)
    ]
    HINTS: ClassVar[LabelledKeys] = {
        "tick": [keys.TICK],
        "all or none": [keys.TICK_ALL],
        "done": [keys.ACCEPT],
        **CANCEL,
    }

    def __init__(
        self,
        title: str,
        choices: Choices,
        ticked: Iterable[str] = (),
        help: str = "",
        *,
        shapes: Shapes | None = None,
    ) -> None:
        self._ticked = dict.fromkeys(name for name in ticked if name in choices)
        super().__init__(title, choices, None, help, shapes)

    def lead(self, name: str) -> tuple[str, ...]:
        return "[x]" if name in self._ticked else "[ ]", name

    def on_input_submitted(self) -> None:
        self.answer(list(self._ticked))

    def on_pick_list_selected(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        if self.highlighted is not None:
            self._toggle([self.highlighted])

    def action_tick_all(self) -> None:
        self._toggle(self.shown)

    def _toggle(self, names: Collection[str]) -> None:
        if all(name in self._ticked for name in names):
            for name in names:
                del self._ticked[name]
        else:
            self._ticked.update(dict.fromkeys(names))
        self.draw()
