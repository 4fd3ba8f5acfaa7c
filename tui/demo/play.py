"""Plays a demo in this terminal, or without one to take screenshots."""

import sys
from pathlib import Path

from foldwise.charts.look import locale_is_utf8
from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.results.output import output_file
from foldwise.text.repeatable import REPEATABLE
from foldwise.tui.crash import crash_log
from foldwise.tui.demo.apps import InteractiveDemo, ScreenshotDemo
from foldwise.tui.demo.lesson_file import Demo
from foldwise.tui.demo.screenshot import Frame
from foldwise.tui.demo.temporary_store import demo_store, environment
from foldwise.tui.terminal import exit_safely


def play(demo: Demo, *, ascii: bool = False) -> int:
    """Play a demo in this terminal, and return the exit code."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(
            "A demo needs a terminal. Over SSH use `ssh -t`; without one, add --screenshots DIR."
        )
    with demo_store() as store:
        app = InteractiveDemo(demo, store, ascii=ascii or not locale_is_utf8())
        app.run()
    if app.bug:
        print(_bug_report(app.bug), file=sys.stderr)
    return exit_safely(app.return_code or 0)


def frames(demo: Demo, size: tuple[int, int]) -> list[Frame]:
    """Play a demo with no terminal, and return a frame for each caption."""
    token = REPEATABLE.set(True)
    try:
        with demo_store() as store, environment({"NO_COLOR": None}):
            app = ScreenshotDemo(demo, store)
            app.run(headless=True, size=size)
    finally:
        REPEATABLE.reset(token)
    if app.bug:
        raise FoldwiseError(_bug_report(app.bug))
    if app.return_code:
        raise KeyboardInterrupt
    if app.fault:
        raise app.fault
    return app.frames


def write_screenshots(demo: Demo, folder: Path, size: tuple[int, int]) -> list[Path]:
    """Write a demo's frames into `folder` as SVG, and return their paths."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Choose another place.") from None
    pictures = {folder / f"{frame.name}.svg": frame.svg() for frame in frames(demo, size)}
    for path, svg in pictures.items():
        with output_file(path, (), force=True) as draft:
            draft.write_text(svg, encoding="utf-8")
    return list(pictures)


def _bug_report(bug: BaseException) -> str:
    """Return the crash details in full, since a demo has no lasting store to log them in."""
    return f"The demo stopped because of a bug in foldwise. The details:\n{crash_log(bug)}"
