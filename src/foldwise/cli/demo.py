"""The command that lists, checks and plays demos."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from foldwise.cli import flags
from foldwise.cli.printing import print_json, print_view
from foldwise.errors import InputError

_SIZES = {"80x24": (80, 24), "120x40": (120, 40), "200x60": (200, 60)}


@click.command()
@click.argument("name", metavar="[NAME|FILE]", required=False)
@click.option(
    "--screenshots",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Play it with no terminal, and write each captioned frame into DIR as SVG.",
)
@click.option(
    "--size",
    type=click.Choice(list(_SIZES)),
    default="80x24",
    help="The screenshots' columns and rows; 80x24 if none.",
)
@flags.ascii_flag
@flags.json_flag
def demo(name: str | None, folder: Path | None, size: str, ascii: bool, as_json: bool) -> None:
    """Play a lesson in the app, or list the lessons.

    FILE is a demo of your own. With --json and no --screenshots, it is checked and printed, not
    played.
    """
    import msgspec

    from foldwise.tui.demo.lesson_file import find_demo

    if name is None:
        if folder:
            raise InputError("Name the demo to take screenshots of. `foldwise demo` lists them.")
        _list(as_json, ascii)
    elif folder:
        from foldwise.tui.demo.play import write_screenshots

        paths = [str(path) for path in write_screenshots(find_demo(name), folder, _SIZES[size])]
        if as_json:
            print_json(paths)
        else:
            click.echo("\n".join(paths))
    elif as_json:
        print_json(msgspec.to_builtins(find_demo(name)))
    else:
        from foldwise.tui.demo.play import play

        sys.exit(play(find_demo(name), ascii=ascii))


def _list(as_json: bool, ascii: bool) -> None:
    from foldwise.tui.demo.lesson_file import DEMOS, find_demo
    from foldwise.views.blocks import Grid, Line, View

    if as_json:
        print_json(DEMOS)
        return
    rows = [(name, find_demo(name).title) for name in DEMOS]
    grid = Grid(("demo", "lesson"), rows, text_columns=(0, 1))
    print_view(View("Demos", (grid, Line("`foldwise demo NAME` plays one.", "muted"))), ascii=ascii)
