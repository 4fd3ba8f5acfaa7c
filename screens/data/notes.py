"""The Reading tab: each guess that was made about the file, and the way to change it."""

from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.engine.options import OPTIONS
from foldwise.screens.data.reading import ReadingChanges, option_and_column, reading_rows
from foldwise.screens.session.state import Session
from foldwise.widgets.caption import Caption
from foldwise.widgets.form import Form


class Notes(Vertical):
    """`choose` is the key that changes a guess, as a sentence names it."""

    DEFAULT_CSS = "Notes > Caption { height: 4; border-top: solid $faint; }"

    def __init__(self, session: Session, choose: str) -> None:
        super().__init__()
        self._session, self._choose = session, choose
        self.form, self._about = Form(), Caption()

    def compose(self) -> ComposeResult:
        yield self.form
        yield self._about

    def show(self) -> None:
        """List the notes of the session's table."""
        if table := self._session.table:
            self.form.show(reading_rows(table, self._session.spec))
            self.on_form_moved()

    def on_form_moved(self) -> None:
        if (table := self._session.table) and (key := self.form.current):
            name, _ = option_and_column(table, key)
            row = self.form.lines.rows[self.form.lines.row]
            how = f"{self._choose} changes it, as {OPTIONS[name].flag} does." if name else ""
            words = row.value if key != name else OPTIONS[key].help
            self._about.show_all([(words, None), (how, "muted")])

    def on_form_chosen(self, chosen: Form.Chosen) -> None:
        if table := self._session.table:
            name, column = option_and_column(table, chosen.key)
            if name:
                ReadingChanges(self._session, table).ask(name, column)
