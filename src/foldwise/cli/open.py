"""`foldwise open`, which starts the app."""

import sys
from typing import Any

import click

from foldwise.cli import flags
from foldwise.engine.options import options_of
from foldwise.errors import InputError


@click.command("open", cls=flags.Command)
@flags.file_argument(required=False)
@flags.spec_file_flag
@flags.ascii_flag
@flags.spec_flags()
def open_app(spec_file: str | None, ascii: bool, **options: Any) -> None:
    """Open the app, which is what `foldwise FILE` does.

    The flags fill in its form.
    """
    spec = flags.spec_of(spec_file, options)
    if not sys.stdout.isatty():
        raise InputError(
            "The app needs a terminal. Over SSH, use `ssh -t`. Without one, use `foldwise "
            "describe` and `foldwise train`; `foldwise --help` lists the commands."
        )
    from foldwise.tui.app import run_app

    sys.exit(run_app(options_of(spec) | flags.given(options), ascii=ascii))
