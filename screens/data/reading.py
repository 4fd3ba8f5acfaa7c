"""The Reading tab: each guess about the file, and the dialogs that change the reading options."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.datasets.reading import Kind
from foldwise.engine.options import OPTIONS
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.screens.dialogs.basic import Prompt, if_answered
from foldwise.screens.dialogs.picking import Pick, PickMany
from foldwise.screens.session.session import Session
from foldwise.widgets.caption import Caption
from foldwise.widgets.form import Form, Row

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

GUESS = "guess"
_LABELS = {
    "sheet": "sheet",
    "table": "table",
    "query": "query",
    "sep": "separator",
    "quote": "quote",
    "encoding": "encoding",
    "header": "header",
    "header_rows": "header rows",
    "skip_rows": "rows above",
    "skip_footer": "rows below",
    "keep_subtotals": "subtotals",
    "basket_lines": "baskets",
    "decimal": "decimal mark",
    "dayfirst": "day order",
    "na": "also missing",
    "not_na": "not missing",
    "kind": "kinds",
    "merge_levels": "merge levels",
    "sample": "sample",
}
_NOTE_LABELS = _LABELS | {"na": "missing", "not_na": "missing", "kind": "kind"}
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
_OTHER = "another"
_CHOICES: dict[str, dict[str, Any]] = {
    "sep": _SEPARATORS,
    "quote": {"double quote": '"', "single quote": "'", "none": "none"},
    "header": {"first row names the columns": True, "no header": False},
    "keep_subtotals": {"keep them as data": True},
    "basket_lines": {"each line is a basket": True, "each line is a row of columns": False},
    "dayfirst": {"day first": True, "month first": False},
    "decimal": {"point": ".", "comma": ","},
}
_ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
    "mac-roman": "Mac",
    "cp850": "DOS",
}
_KINDS = {
    Kind.NUMERIC: "numbers; cells that are not numbers become missing",
    Kind.CATEGORY: "a few levels, or codes",
    Kind.BOOLEAN: "yes or no",
    Kind.DATE: "dates and times",
    Kind.TEXT: "free text or names",
}


def reading_rows(table: Table, spec: Spec) -> list[Row]:
    """Return a row for each note, the unusual ones first, and for each setting."""
    notes = sorted(enumerate(table.notes), key=lambda pair: pair[1].routine)
    rows = [
        Row(key=f"note {at}", label=_NOTE_LABELS.get(note.option or "", "note"), value=note.message)
        for at, note in notes
    ]
    noted = {note.option for note in table.notes}
    for name, label in _LABELS.items():
        value, option = OPTIONS[name].of(spec), OPTIONS[name]
        if value != option.default:
            rows.append(Row(key=name, label=label, value=_spelled(name, value), chosen=True))
        elif _applies(name, table) and (option.shape.repeats or name not in noted):
            rows.append(Row(key=name, label=label, remark=option.help))
    return rows


def option_and_column(table: Table, key: str) -> tuple[str | None, str | None]:
    """Return the option that a row changes, and the column that it is about."""
    if not key.startswith("note "):
        return key, None
    note = table.notes[int(key.removeprefix("note "))]
    return note.option, note.column


def _applies(name: str, table: Table) -> bool:
    form = table.layout.format
    if form == "baskets":
        return name in ("sep", "quote", "encoding", "header", "skip_rows", "skip_footer", "sample")
    if name == "basket_lines":
        return form == "csv" and all(own.kind is not Kind.NUMERIC for own in table.columns.values())
    if name in ("sep", "quote", "encoding", "decimal"):
        return form in ("csv", "spaced")
    if name in ("header", "header_rows", "skip_rows", "skip_footer", "keep_subtotals"):
        return form in ("csv", "spaced", "excel", "html")
    if name == "dayfirst":
        return any(column.kind is Kind.DATE for column in table.columns.values())
    if name in ("table", "query"):
        return len(table.layout.tables) > 1 if name == "table" else bool(table.layout.query)
    return name != "sheet" or len(table.layout.sheets) > 1


def _spelled(name: str, value: Any) -> str:
    named = (label for label, own in _CHOICES.get(name, {}).items() if own == value)
    return next(named, None) or " ".join(OPTIONS[name].shape.words(value))


def _split_words(text: str) -> list[str]:
    """Split `text` into values as a shell would: a value with spaces goes in quotes."""
    try:
        return shlex.split(text)
    except ValueError:
        raise InputError("A quote is not closed.") from None


class ReadingChanges:
    """Asks for a reading option's new value, and reads the file again with it."""

    def __init__(self, session: Session, table: Table) -> None:
        self._session, self._table = session, table
        self._push = session.app.push_screen

    def ask(self, name: str, column: str | None = None) -> None:
        table = self._table
        if name == "kind" and column is None:
            kinds = {own: (each.kind,) for own, each in table.columns.items()}
            self._push(Pick("Which column?", kinds), if_answered(self._ask_kind))
        elif name == "kind" and column is not None:
            self._ask_kind(column)
        elif name == "not_na" and column and table.columns[column].missing:
            self._ask_values(column)
        elif name in ("table", "query"):
            self._ask_rows(name)
        elif name == "sheet":
            self._pick(name, {sheet: sheet for sheet in table.layout.sheets})
        elif name == "encoding" and table.layout.encoded_word:
            self._ask_encoding()
        elif name in _CHOICES:
            self._pick(name, _CHOICES[name])
        elif name == "merge_levels":
            self._ask_merged()
        else:
            self._prompt(name)

    def ask_missing(self, column: str, cell: str) -> None:
        def chosen(token: str | None) -> None:
            if token:
                self._session.add({"na": [f"{column}={token}"]})

        help = "Cells with this value become missing values. The file stays as it is."
        self._push(Prompt(f"Which value of {column} stands for missing?", cell, help), chosen)

    def _ask_rows(self, name: str) -> None:
        """Ask for another table of the database, or for a query."""
        layout, session = self._table.layout, self._session

        def picked(table: str) -> None:
            session.loading.choose_table(session.spec, table=table)

        def typed(query: str) -> None:
            session.loading.choose_table(session.spec, table=None, query=query.strip() or None)

        if name == "table":
            self._push(Pick("Which table?", layout.tables, layout.table), if_answered(picked))
        else:
            self._push(Prompt("Query", layout.query, OPTIONS[name].help), if_answered(typed))

    def _ask_kind(self, column: str) -> None:
        def chosen(kind: str | None) -> None:
            spec = self._session.spec
            kinds = {own: each for own, each in spec.reading.kind.items() if own != column}
            if kind is not None:
                kinds |= {} if kind == GUESS else {column: Kind(kind)}
                self._session.set_spec(replace(spec, reading=replace(spec.reading, kind=kinds)))

        choices = {str(kind): (help,) for kind, help in _KINDS.items()} | {GUESS: ("",)}
        self._push(Pick(f"Read {column} as", choices, self._table.columns[column].kind), chosen)

    def _ask_encoding(self) -> None:
        def chosen(name: str | None) -> None:
            if name == _OTHER:
                self._prompt("encoding")
            elif name:
                self._session.change({"encoding": None if name == GUESS else name})

        layout = self._table.layout
        word = layout.encoded_word.encode(layout.encoding or "utf-8", "replace")
        previews = {name: (word.decode(name, "replace"), own) for name, own in _ENCODINGS.items()}
        choices = {name: own for name, own in previews.items() if "\ufffd" not in own[0]}
        choices |= dict.fromkeys((_OTHER, GUESS), ("", ""))
        help = "Choose the one in which this word of the file is spelled correctly."
        self._push(Pick("Encoding", choices, layout.encoding, help), chosen)

    def _ask_values(self, column: str) -> None:
        def chosen(tokens: list[str] | None) -> None:
            if tokens:
                self._session.add({"not_na": [f"{column}={token}" for token in tokens]})

        title = f"Which of these are values of {column}, and not missing?"
        self._push(PickMany(title, self._table.columns[column].missing), chosen)

    def _ask_merged(self) -> None:
        def chosen(names: list[str]) -> None:
            self._session.change({option.name: option.shape.plain(names)})

        option = OPTIONS["merge_levels"]
        columns = self._table.columns.values()
        names = [each.name for each in columns if each.kind in (Kind.CATEGORY, Kind.BOOLEAN)]
        ticked = self._session.spec.reading.merge_levels
        self._push(PickMany("Merge levels", names, ticked, option.help), if_answered(chosen))

    def _pick(self, name: str, choices: Mapping[str, Any]) -> None:
        def chosen(label: str | None) -> None:
            if label in choices or label == GUESS:
                self._session.change({name: choices.get(label or "")})
            elif label == _OTHER:
                self._prompt(name)

        layout = self._table.layout
        has_header = layout.header_row is not None
        found = {"sep": layout.sep, "sheet": layout.sheet, "header": has_header}.get(name)
        given = OPTIONS[name].of(self._session.spec)
        now = found if given is None else given
        current = next((label for label, value in choices.items() if value == now), GUESS)
        labels = [*choices, *([_OTHER] if name in ("sep", "quote") else []), GUESS]
        self._push(Pick(_LABELS[name].capitalize(), labels, current, OPTIONS[name].help), chosen)

    def _prompt(self, name: str) -> None:
        option, help = OPTIONS[name], OPTIONS[name].help
        value = option.of(self._session.spec)
        words = [] if value == option.default else option.shape.words(value)
        if option.shape.repeats:
            help += f" Write {option.shape.metavar}, with spaces between several."

        def given(text: str) -> Any:
            return _split_words(text) if option.shape.repeats else text

        def chosen(text: str) -> None:
            self._session.change({name: given(text)})

        text = shlex.join(words) if option.shape.repeats else "".join(words)
        title = _LABELS[name].capitalize()
        self._push(
            Prompt(title, text, help, check=lambda own: option.read(given(own))),
            if_answered(chosen),
        )


class Notes(Vertical):
    """The reading notes and options. `choose` names the key that edits the selected one."""

    DEFAULT_CSS = "Notes > Caption { height: 4; border-top: solid $faint; }"

    def __init__(self, session: Session, choose: str) -> None:
        super().__init__()
        self._session, self._choose = session, choose
        self.form, self._about = Form(), Caption()

    def compose(self) -> ComposeResult:
        yield self.form
        yield self._about

    def show(self) -> int:
        """List the notes of the session's table, and return the number of rows."""
        if table := self._session.table:
            self.form.show(reading_rows(table, self._session.spec))
            self.on_form_moved()
        return len(self.form.lines.rows)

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
