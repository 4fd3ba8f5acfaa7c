"""Starting the app in this terminal, and what is said once it ends."""

import gc
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from foldwise.errors import InputError
from foldwise.tui.garbage import collect_briefly


def run_app(options: Mapping[str, Any], *, ascii: bool = False) -> int:
    """Run the app with the command line's options, `file` among them, and return the exit code."""
    # Collecting takes a quarter of the time to the first frame, after which the shell resumes it.
    gc.disable()
    collect_briefly()
    sys.setswitchinterval(0.001)  # A thread at work hands over to a key sooner.
    os.environ.setdefault("ESCDELAY", "25")  # milliseconds in which Esc may begin another key
    os.environ.setdefault("TEXTUAL_FPS", "120")  # A key that scrolls shows two frames later.

    from foldwise.charts.look import locale_is_utf8
    from foldwise.tui.config import Config, read_config
    from foldwise.tui.shell import Foldwise
    from foldwise.tui.terminal import leave, terminal

    config, complaint = Config(), ""
    try:
        config = read_config()
    except InputError as error:
        complaint = str(error)
    config = replace(config, ascii=ascii or config.ascii or not locale_is_utf8())
    with terminal(options.get("file") == "-") as piped:
        asked = {**options, "file": None} if piped else options
        app = Foldwise(asked, config, piped=piped, complaint=complaint)
        app.run(mouse=config.mouse)
    if app.bug:
        from foldwise.tui.crash import report_crash

        print(report_crash(app.bug, app.session.store.root), file=sys.stderr)
    for run in app.session.training.active:
        if run.state().status.active:
            advice = f"Start foldwise again, or run: foldwise show {run.id} --follow"
            print(f"Run {run.id} goes on in the background. {advice}", file=sys.stderr)
    if (comparison := app.session.comparing.current) and comparison.active:
        advice = f"Start foldwise again, or run: foldwise show {comparison.id} --follow"
        print(f"Comparison {comparison.id} goes on in the background. {advice}", file=sys.stderr)
    return leave(app.return_code or 0)
