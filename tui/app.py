"""Starting the app in this terminal, and what is said once it ends."""

import gc
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from foldwise.errors import InputError


def run_app(options: Mapping[str, Any], *, ascii: bool = False) -> int:
    """Run the app with the command line's options, `file` among them, and return the exit code."""
    # Collecting takes a quarter of the time to the first frame, after which the shell resumes it.
    gc.disable()
    sys.setswitchinterval(0.001)  # A thread at work hands over to a key sooner.

    from foldwise.charts.look import locale_is_utf8
    from foldwise.tui.config import Config, read_config
    from foldwise.tui.crash import report_crash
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
        print(report_crash(app.bug, app.session.store.root), file=sys.stderr)
    for run in app.session.training.active:
        if run.state().status.active:
            advice = f"Start foldwise again, or run: foldwise show {run.id} --follow"
            print(f"Run {run.id} goes on in the background. {advice}", file=sys.stderr)
    if (board := app.session.comparing.board) and board.status.active:
        advice = f"Start foldwise again, or run: foldwise show {board.id} --follow"
        print(f"Comparison {board.id} goes on in the background. {advice}", file=sys.stderr)
    return leave(app.return_code or 0)
