"""Results on standard output; notes and questions on standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO, TypeVar

import click

from foldwise.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from foldwise.charts.look import Look
    from foldwise.charts.palette import ThemeName
    from foldwise.views.blocks import View

T = TypeVar("T")

_WIDEST = 120
_PIPED = 100


def print_json(value: object) -> None:
    """Print strict JSON, in ASCII, so that no locale or terminal can mistake it."""
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_view(view: View, *, ascii: bool = False) -> None:
    """Print a view: in colour on a terminal, and as plain text into a pipe."""
    print_drawn(lambda _: view, ascii=ascii)


def print_drawn(draw: Callable[[Look], View], *, ascii: bool) -> None:
    """Print a view whose content depends on the look, as `print_view` does."""
    from rich.console import Console

    from foldwise.views.text import render

    console = Console(highlight=False)
    look = look_for(console, ascii=ascii)
    width = min(console.width, _WIDEST) if console.is_terminal else _PIPED
    with console.capture() as drawn:
        console.print(render(draw(look), width, None, look), soft_wrap=True, end="")
    click.echo(drawn.get().rstrip("\n"), color=True)


def look_for(console: Console, *, ascii: bool) -> Look:
    """Return how to draw: by the flag, the locale and, on a terminal, the user's config."""
    from foldwise.charts.look import Look, locale_is_utf8

    theme, prefers_ascii = _preferences() if console.is_terminal else ("dark", False)
    return Look.of(console, theme=theme, ascii=ascii or prefers_ascii or not locale_is_utf8())


def _preferences() -> tuple[ThemeName, bool]:
    """Return the theme in the user's config, and whether it asks for ASCII."""
    from foldwise.tui.config import Config, read_config

    known = click.get_current_context().meta
    if "config" not in known:
        try:
            known["config"] = read_config()
        except InputError as error:
            note(str(error))
            known["config"] = Config()
    config: Config = known["config"]
    return config.theme, config.ascii


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    from foldwise.text.safe import safe

    try:
        click.echo("\n".join(map(safe, text.split("\n"))), err=True)
    except OSError:  # standard error is closed, which should not stop the work
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Redirect a broken stream to /dev/null, so that Python's final flush does not fail."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def agreed(question: str) -> bool:
    """Ask a yes/no question. Without a terminal, return False."""
    from foldwise.text.safe import safe

    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    return click.confirm(safe(question), err=True)


def writing_or_asking(write: Callable[[bool], T], force: bool) -> T:
    """Call `write(force)`. If the file exists and the user agrees, call `write(True)`."""
    from foldwise.runs.results.output import OutputExistsError

    try:
        return write(force)
    except OutputExistsError as error:
        if not agreed(f"Replace {error.files}?"):
            raise
    return write(True)
