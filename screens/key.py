"""A named action, and the keys that are bound to it."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.keys import Keys, format_key

from foldwise.errors import InputError

EVERYWHERE = "Everywhere"
MOVING = "Moving"
"""The section of the keys that widgets bind for themselves."""

_NAMES = {"escape": "Esc", "up": "↑", "down": "↓", "left": "←", "right": "→", "delete": "Del"}
_NAMES |= {"pageup": "PgUp", "pagedown": "PgDn", "space": "Space"}


@dataclass(frozen=True)
class Key:
    """A row of the key table. A screen offers the action by having a method `action_<action>`."""

    action: str
    keys: str
    """As Textual names them, with commas between. The first stands in the footer."""
    label: str
    help: str
    section: str = ""

    @property
    def spelled(self) -> list[str]:
        """The keys as people write them."""
        return [spell(key) for key in self.keys.split(",") if key]


def spell(key: str) -> str:
    """Return the name of a key as people write it.

    >>> spell("question_mark"), spell("ctrl+p")
    ('?', 'Ctrl+P')
    """
    if len(key) == 1:
        return key
    if key in _NAMES:
        return _NAMES[key]
    if "+" in key:
        return "+".join(_NAMES.get(part, part.title()) for part in key.split("+"))
    sign = format_key(key)
    return sign if len(sign) == 1 and sign.isascii() else key.title()


def key_name(written: str) -> str:
    """Return Textual's name for a key as the user wrote it.

    >>> key_name("?"), key_name("Ctrl+R"), key_name("Esc")
    ('question_mark', 'ctrl+r', 'escape')
    """
    if written == ",":
        return "comma"
    if len(written.strip()) == 1:
        return next(iter(Binding.make_bindings([(written, "")]))).key
    name = {spelled.lower(): name for name, spelled in _NAMES.items()}.get(written.lower())
    name = name or written.lower()
    if name not in {key.value for key in Keys}:
        raise InputError(f'"{written}" is no key. Write one such as "R", "?", "f5" or "ctrl+r".')
    return name
