"""The help dialog and the command palette, both built from the key table."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.charts.palette import PALETTES
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import CLOSE, Dialog
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.key import DIALOGS, EVERYWHERE, MOVING
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.key_names import without_arrows
from foldwise.widgets.view_panel import ViewPanel

_WIDTH = 96
"""Enough for each key's help on one line."""


class HelpDialog(Dialog[None]):
    """Explains the focused part of the screen, then lists its keys and the global ones."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bound_to("close", keys.HELP, keys.QUIT, keys.ACCEPT)
    ]
    HINTS: ClassVar[LabelledKeys] = {"scroll": [keys.UP, keys.DOWN], **CLOSE}
    DEFAULT_CSS = """
    HelpDialog #dialog { height: 100%; }
    HelpDialog #dialog ViewPanel { border-left: none; }
    """

    def __init__(self, screen: BaseScreen, name: str) -> None:
        title, words = screen.help_text() or ("", "")
        super().__init__(f"Help: {title or name.title()}")
        blocks: list[Block] = [*map(Line, words.replace("\n", "\n\n").splitlines())]
        written = without_arrows if screen.session.look.ascii else str
        for section in (name.title(), EVERYWHERE, MOVING, DIALOGS):
            listed = [key for key in screen.session.keys.values() if key.section == section]
            if rows := [(written(" ".join(key.spelled)), key.help) for key in listed]:
                blocks.append(Grid((), rows, title=section, text_columns=(0, 1), wrap=True))
        self._view = View("Help", tuple(blocks))

    def on_mount(self) -> None:
        self.query_one("#dialog").styles.width = _WIDTH

    def body(self) -> ComposeResult:
        yield ViewPanel(self._view)


def offer_commands(screen: BaseScreen) -> None:
    """Open the command palette: list the available actions, and run the chosen one."""
    offered = {key.help: key for key in screen.offered() if key.action != "palette"}
    themes = {f"Use the {name} theme": name for name in PALETTES}
    own_first = sorted(offered, key=lambda help: offered[help].section == EVERYWHERE)

    async def chosen(help: str | None) -> None:
        if help in themes:
            await screen.app.run_action(f"theme({themes[help]!r})")
        elif help is not None:
            await screen.perform(offered[help].action)

    choices = {help: (screen.key_of(offered[help].action),) for help in own_first}
    choices |= dict.fromkeys(themes, ("",))
    screen.app.push_screen(Pick("Commands", choices), chosen)
