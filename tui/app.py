"""Runs the app in this terminal, and reports crashes and unfinished jobs when it ends."""

import gc
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from foldwise.errors import InputError
from foldwise.gc_tuning import exempt_imports_from_gc


def run_app(options: Mapping[str, Any], *, ascii: bool = False) -> int:
    """Run the app with the command line's options, `file` among them, and return the exit code."""
    # Garbage collection takes a quarter of the start-up time. It resumes after the first frame.
    gc.disable()
    exempt_imports_from_gc()
    sys.setswitchinterval(0.001)  # Background threads then yield to key handling sooner.
    os.environ.setdefault("ESCDELAY", "25")  # milliseconds in which Esc may begin another key
    os.environ.setdefault("TEXTUAL_FPS", "120")  # Scrolling takes two frames to show.

    from foldwise.charts.look import locale_is_utf8
    from foldwise.tui.config import Config, read_config
    from foldwise.tui.shell import Foldwise
    from foldwise.tui.terminal import exit_safely, terminal

    config, config_error = Config(), ""
    try:
        config = read_config()
    except InputError as error:
        config_error = str(error)
    config = replace(config, ascii=ascii or config.ascii or not locale_is_utf8())
    with terminal(options.get("file") == "-") as piped:
        asked = {**options, "file": None} if piped else options
        app = Foldwise(asked, config, piped=piped, config_error=config_error)
        app.run(mouse=config.mouse)
    if app.bug:
        from foldwise.tui.crash import report_crash

        print(report_crash(app.bug, app.session.store.root), file=sys.stderr)
    runs = [run for run in app.session.training.active if run.state().status.active]
    jobs = [("Run", run.id) for run in runs]
    if (comparison := app.session.comparing.current) and comparison.active:
        jobs.append(("Comparison", comparison.id))
    for kind, job in jobs:
        advice = f"Start foldwise again, or run: foldwise show {job} --follow"
        print(f"{kind} {job} goes on in the background. {advice}", file=sys.stderr)
    return exit_safely(app.return_code or 0)
