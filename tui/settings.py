"""Converts settings from a TOML file to a dataclass, with errors in plain words."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar, get_args, get_type_hints

import msgspec

from foldwise.errors import InputError, suggest

T = TypeVar("T")

_PLAIN_WORDS = {
    " - at `$.": " in `",
    "[...]": "",
    "Object missing required field": "It needs",
    "`str | array`": "a text in quotes or a list of them",
    "`bool`": "true or false",
    "`str`": "a text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`array`": "a list",
    "`object`": "a table",
    "`": "",
}


def settings_as(shape: type[T], written: Mapping[str, Any]) -> T:
    """Return the settings as the dataclass `shape`, or raise an InputError naming the bad one."""
    types = get_type_hints(shape)
    check_names("setting", written, types)
    try:
        return msgspec.convert(written, shape)
    except msgspec.ValidationError as error:
        fault = str(error)
    for theirs, ours in _PLAIN_WORDS.items():
        fault = fault.replace(theirs, ours)
    if fault.startswith("Invalid enum"):
        name = fault.rpartition(" ")[2]
        fault = f"{name} is " + " or ".join(f'"{value}"' for value in get_args(types[name]))
    raise InputError(f"{fault}.")


def check_names(noun: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f'There is no {noun} "{name}". {suggest(name, known)}')
