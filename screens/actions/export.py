"""The export dialog: save or copy a run as a script, notebook, model, report or spec."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.exports.formats import FORMATS, export, file_name, text_of
from foldwise.runs.jobs.requests import ask
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.save_file import save_as
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import CLOSE, Dialog, MessageDialog
from foldwise.views.blocks import Grid
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pick_list import PickList


class ExportDialog(Dialog[None]):
    """Lists the export formats. The worker does the export, since most formats need the model."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.COPY]
    HINTS: ClassVar[LabelledKeys] = {
        "move": [keys.UP, keys.DOWN],
        "save": [keys.CHOOSE],
        "copy": [keys.COPY],
        **CLOSE,
    }
    DEFAULT_CSS = "ExportDialog PickList { height: auto; }"

    def __init__(self, run: StoredRun) -> None:
        super().__init__(f"Export the {run.header.model} run")
        self._run = run
        self._list = PickList()
        self._kinds = run.analysis.exports
        rows = [(kind, FORMATS[kind].help) for kind in self._kinds]
        self._list.show(Grid((), rows, text_columns=(0, 1)))

    @property
    def _kind(self) -> str:
        return self._kinds[self._list.index or 0]

    def body(self) -> ComposeResult:
        yield self._list

    def on_pick_list_selected(self) -> None:
        app, run, kind = self.app, self._run, self._kind

        def write(path: Path, force: bool) -> tuple[str, ...]:
            return ask(run, export, kind, path, force).result()

        def written(path: Path, notes: tuple[str, ...]) -> None:
            if notes:
                app.push_screen(MessageDialog("Exported", "\n\n".join((f"Wrote {path}.", *notes))))
            else:
                app.notify(f"Wrote {path}.")

        self.answer(None)
        save_as(app, file_name(run, kind), FORMATS[kind].help, write, written)

    def action_copy(self) -> None:
        app, run, kind = self.app, self._run, self._kind

        def copy(text: str) -> None:
            app.copy_to_clipboard(text)
            app.notify(f"Copied the {kind}.")

        self.answer(None)
        work(app, lambda: ask(run, text_of, kind, markdown=True).result(), copy, group="copy")
