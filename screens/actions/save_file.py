"""Asking where a file should go, and writing it there."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App

from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.results.output import OutputExistsError
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Confirm, ErrorDialog, Prompt, if_answered

T = TypeVar("T")


def save_as(
    app: App[Any],
    name: str,
    help: str,
    write: Callable[[Path, bool], T],
    written: Callable[[Path, T], object],
) -> None:
    """Prompt for a path, call `write(path, force)` in a thread, then call `written`.

    `force` is true only after the user agrees to overwrite. An unusable path is prompted for
    again. The write continues even if the dialog that started it is closed.
    """

    def ask(typed: str, words: str) -> None:
        prompt = Prompt("Save as", typed, words, check=_path)
        app.push_screen(prompt, if_answered(start))

    def start(typed: str, force: bool = False) -> None:
        path = _path(typed)
        app.notify(f"Writing {path}…")
        job, then = partial(write, path, force), partial(done, path)
        work(app, job, then, group=f"save {path}", failed=partial(failed, typed))

    def done(path: Path, outcome: T) -> None:
        app.notify("")
        written(path, outcome)

    def failed(typed: str, error: FoldwiseError) -> None:
        app.notify("")
        if isinstance(error, OutputExistsError):
            question = Confirm(error.title, f"Replace {error.files}?", destructive=True)
            app.push_screen(question, lambda yes: start(typed, True) if yes else ask(typed, help))
        elif isinstance(error, InputError) and error.option == "output":
            ask(typed, str(error))
        else:
            app.push_screen(ErrorDialog(error))

    # Open the prompt from the app: Textual drops the callback of a closed dialog.
    app.call_later(ask, name, help)


def _path(typed: str) -> Path:
    if not typed.strip():
        raise InputError("Type a name for the file.")
    try:
        return Path(typed.strip()).expanduser().absolute()
    except RuntimeError:
        raise InputError(f"The home folder in {typed} does not exist.") from None
