"""Converting between Textual's key names (`question_mark`) and display names (`?`)."""

import re

from textual.binding import Binding
from textual.keys import Keys, format_key, key_to_character

from foldwise.errors import InputError

_NAMES = {"escape": "Esc", "up": "↑", "down": "↓", "left": "←", "right": "→", "delete": "Del"}
_NAMES |= {"pageup": "PgUp", "pagedown": "PgDn", "space": "Space"}
_WAYS = ("up", "down", "left", "right")


def spell(key: str) -> str:
    """Return the display name of a key.

    >>> spell("question_mark"), spell("ctrl+p")
    ('?', 'Ctrl+P')
    """
    if len(key) <= 1:
        return key
    if key in _NAMES:
        return _NAMES[key]
    if "+" in key:
        return "+".join(_NAMES.get(part, part.title()) for part in key.split("+"))
    sign = format_key(key)
    return sign if len(sign) == 1 and sign.isascii() else key.title()


def without_arrows(spelled: str) -> str:
    """Return key names with arrows as words, for ASCII mode, where ^ and v look like keys.

    >>> without_arrows("↑↓"), without_arrows("Shift+← H")
    ('Up/Down', 'Shift+Left H')
    """
    parted = re.sub("(?<=[↑↓←→])(?=[↑↓←→])", "/", spelled)
    return parted.translate({ord(_NAMES[way]): way.title() for way in _WAYS})


def is_typed(key: str) -> bool:
    """Return whether a key types a character into a text field.

    >>> is_typed("question_mark"), is_typed("f1"), is_typed("enter")
    (True, False, False)
    """
    character = key_to_character(key)
    return character is not None and character.isprintable()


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
        raise InputError(f'"{written}" is not a key. Write one such as "R", "?", "f5" or "ctrl+r".')
    return name
