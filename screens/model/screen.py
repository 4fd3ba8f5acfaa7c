"""The Model screen: a form for the spec, checked as it is typed."""

from __future__ import annotations

import pkgutil
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from foldwise.analyses.fields import Field
from foldwise.analyses.form import COMMON, GoalMemory, SpecForm
from foldwise.engine.options import change, command_line, make_spec
from foldwise.engine.spec import Space, Spec, Value
from foldwise.errors import InputError
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import Confirm, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.model.columns import ColumnChoices
from foldwise.screens.model.panes import FormPanes
from foldwise.screens.next_steps import Vacancy
from foldwise.screens.session.paths import relative_path
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.text.safe import shorten
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.form import Form, Row
from foldwise.widgets.frame.bars import Hint, hints_for
from foldwise.widgets.pane import Pane

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

_WIDE = 116
_OPEN_FROM = {"Preparation": 36, "Validation": 46, "Search": 50, "Rows and target": 58}
"""The height of a window from which each heading starts unfolded."""


class ModelScreen(BaseScreen):
    FOOTER = (
        "run",
        "compare",
        "auto",
        "shuffle",
        "change_field",
        "step_field",
        "reset_field",
        "copy",
        "open",
    )
    DEFAULT_CSS = """
    ModelScreen {
        #form { padding: 0; }
        #about { height: 2; padding: 0 1; }
        #about.long { height: auto; max-height: 6; }
        #command { max-height: 3; padding: 0 1; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._form, self._panes = Form(empty="Reading the table…"), FormPanes()
        self._pane, self._panes.display = Pane(self._form, id="form"), False
        self._show_cost("")
        self._sections: dict[str, list[Field]] = {}
        self._fields: dict[str, Field] = {}
        self._tallest = session.app.size.height
        self._unfolded = {t for t, lines in _OPEN_FROM.items() if self._tallest >= lines}
        self._typed: dict[str, str] = {}
        """The text of each field whose value is invalid."""
        self._wrong: str | None = None
        self._built: Any = None
        """The last problem that was built. It outlives an error, so that the fields stay."""
        self._by_model: dict[str | None, tuple[dict[str, Value], Space]] = {}
        self._goals = GoalMemory()

    def body(self) -> ComposeResult:
        yield Horizontal(self._panes.under_form.holding(self._pane), self._panes)
        yield Caption(id="about")
        yield Caption(id="command")

    def on_mount(self) -> None:
        self.query_one("#body").styles.padding = 0

    def on_resize(self, event: events.Resize) -> None:
        self._panes.fit(event.size.width >= _WIDE, event.size.width)
        before, self._tallest = self._tallest, max(self._tallest, event.size.height)
        if roomier := {t for t, lines in _OPEN_FROM.items() if before < lines <= self._tallest}:
            self._unfolded |= roomier
            self._draw()
        self._explain_field()

    def follow(self, changed: set[Change]) -> None:
        session = self.session
        if Change.TABLE in changed:
            self._built = None
        if Change.PROBLEM in changed and not session.building:
            self._show_problem()
        if changed & {Change.TABLE, Change.LOADING, Change.SPEC, Change.PROBLEM}:
            wrong = self._wrong_field()
            is_new, self._wrong = wrong != self._wrong, wrong
            # A goal that lacks a column must not take the cursor from one who is stepping past it.
            stays = self._form.editing or self._form.current == "analysis"
            self._draw(wrong if is_new and not stays else None)

    def can(self, action: str) -> bool:
        field = self._field
        if action == "reset_field":
            return bool(field and (field.text or field.key in self.session.field_errors))
        if action == "shuffle":
            return any(own.key == "shuffle" for own in self._sections.get(COMMON, ()))
        if action == "step_field":
            return bool(field and field.choices)
        return action not in ("change_field", "reset_form", "copy", "filter") or bool(self._fields)

    def typing_hints(self) -> list[Hint]:
        return hints_for(self.app, {"done": [keys.ACCEPT], "next field": [keys.NEXT]})

    def help_text(self) -> tuple[str, str]:
        if (field := self._field) is None:
            return "Model", self._about_folding
        option = self.session.analysis.options.get(field.key.partition(" ")[0])
        value = f" {field.label}=VALUE" if field.key.startswith("params ") else ""
        flag = f"On the command line it is {option.flag}{value}." if option else ""
        return field.label, "\n".join((field.help, f"The default is {field.usual}. {flag}"))

    def copyable(self) -> tuple[str, str] | None:
        session = self.session
        return ("the command line", command_from_here(session.spec)) if session.table else None

    def on_form_moved(self) -> None:
        self._explain_field()
        self.refresh_footer()

    def on_form_chosen(self) -> None:
        self.action_change_field()

    def on_form_stepped(self, stepped: Form.Stepped) -> None:
        if stepped.key in self._sections:
            self._fold(stepped.key, unfolded=stepped.by > 0)
        elif (field := self._field) and field.choices:
            self._set_field(field, field.stepped(stepped.by))

    def on_form_typed(self, typed: Form.Typed) -> None:
        if field := self._fields.get(typed.key):
            self._set_field(field, typed.text)

    def action_run(self) -> None:
        self._draw(self._wrong_field())
        super().action_run()

    def action_shuffle(self) -> None:
        field = self._fields["shuffle"]
        self._set_field(field, field.stepped(1))

    def hint(self, action: str) -> Hint:
        hint = super().hint(action)
        undoes = action == "shuffle" and self.session.spec.shuffle
        return replace(hint, label="guess split") if undoes else hint

    def action_change_field(self) -> None:
        key, field, table = self._form.current, self._field, self.session.table
        if key in self._sections:
            self._fold(key, unfolded=key not in self._unfolded)
        elif field is None or table is None:
            return
        elif field.key in ColumnChoices.KEYS:
            ColumnChoices(self.session, table).ask(field.key)
        elif field.typed:
            self._form.edit(self._text_of(field), field.example or field.usual)
        elif len(field.choices) == 2:
            self._set_field(field, field.stepped(1))
        else:
            self._ask_choice(field, field.shown)

    def _ask_choice(self, field: Field, current: str) -> None:
        dialog = Pick(field.label.capitalize(), field.choices, current)
        self.app.push_screen(dialog, if_answered(partial(self._set_field, field)))

    def action_step_field(self) -> None:
        if field := self._field:
            self._set_field(field, field.stepped(1))

    def action_reset_field(self) -> None:
        if field := self._field:
            self._set_field(field, "")

    def action_filter(self) -> None:
        places = {
            field.label: (title, field) for title, own in self._sections.items() for field in own
        }

        def chosen(label: str) -> None:
            title, field = places[label]
            self._unfolded.add(title)
            self._draw(field.key)
            if len(field.choices) == 2 and not field.typed:
                self._ask_choice(field, field.stepped(1))  # Finding a switch must not flip it.
            else:
                self.action_change_field()

        choices = {label: (field.help,) for label, (_, field) in places.items()}
        self.app.push_screen(Pick("Go to a field", choices), if_answered(chosen))

    def action_reset_form(self) -> None:
        session = self.session

        def reset(yes: bool | None) -> None:
            if yes:
                kept = session.spec
                fresh = change(make_spec(session.defaults), {"analysis": kept.analysis})
                session.field_errors.clear()
                session.set_spec(
                    replace(
                        fresh,
                        file=kept.file,
                        reading=kept.reading,
                        recipe=kept.recipe,
                        target=kept.target,
                    )
                )
                self._draw()

        question = "Every field but the target goes back to its default."
        self.app.push_screen(Confirm("Reset the form?", question), reset)

    @property
    def _field(self) -> Field | None:
        return self._fields.get(self._form.current or "")

    @property
    def _about_folding(self) -> str:
        key = self.key_of("change_field")
        return f"{key} folds and unfolds these fields, which all start with a sound default."

    @property
    def _blamed(self) -> str | None:
        error = None if self.session.building else self.session.problem_error
        return error.option if isinstance(error, InputError) else None

    def _text_of(self, field: Field) -> str:
        return self._typed[field.key] if field.key in self.session.field_errors else field.text

    def _set_field(self, field: Field, text: str) -> None:
        """Write a field's text to the spec. If it is invalid, keep it and record the error."""
        session = self.session
        session.field_errors.pop(field.key, None)
        try:
            spec = field.apply(session.spec, text)
        except InputError as error:
            self._typed[field.key] = text
            session.field_errors[field.key] = str(error)
        else:
            if field.key == "analysis":
                spec = self._goals.switch(session.spec, spec.analysis)
            session.set_spec(self._with_own_parameters(spec) if field.key == "model" else spec)
        self._draw()

    def _with_own_parameters(self, spec: Spec) -> Spec:
        """Save the old model's parameters and grid, and restore any saved for the new model."""
        before, usual = self.session.spec, self._fields["model"].usual
        self._by_model[before.model or usual] = (before.params, before.grid)
        params, grid = self._by_model.get(spec.model or usual, ({}, {}))
        return replace(spec, params=params, grid=grid)

    def _fold(self, title: str, *, unfolded: bool) -> None:
        self._unfolded = self._unfolded | {title} if unfolded else self._unfolded - {title}
        self._draw()

    def _show_problem(self) -> None:
        if problem := self.session.problem:
            self._built = problem
            work(self, self._spec_form(problem.table).cost, self._show_cost, group="cost")
            self._panes.show_problem(problem)
            return
        self.app.workers.cancel_group(self, "cost")
        self._show_cost("")
        if self._blamed in (None, "target"):
            self._built = None
            self._panes.show_problem(self.session.table)

    def _show_cost(self, cost: str) -> None:
        self._pane.set_title("What to learn, and how", cost)

    def _wrong_field(self) -> str | None:
        """Return the first field that is invalid, or that made building the problem fail."""
        self._lay_out()
        wrong = (field.key for field in self._fields.values() if self._is_wrong(field))
        return next(wrong, None)

    def _is_wrong(self, field: Field) -> bool:
        option, _, parameter = field.key.partition(" ")
        blamed = option == self._blamed and (not parameter or bool(field.text))
        return blamed or field.key in self.session.field_errors

    def _spec_form(self, table: Table) -> SpecForm:
        spec = self.session.spec
        if self._built and self._built.spec.analysis != spec.analysis:
            self._built = None
        form: type[SpecForm] = pkgutil.resolve_name(self.session.analysis.form)
        return form(spec, table, self._built, self._blamed)

    def _lay_out(self) -> None:
        session = self.session
        self._sections = self._spec_form(session.table).sections() if session.table else {}
        self._fields = {own.key: own for fields in self._sections.values() for own in fields}
        for key in session.field_errors.keys() - self._fields.keys():
            del session.field_errors[key]

    def _draw(self, current: str | None = None) -> None:
        session = self.session
        self._lay_out()
        rows = []
        for title, fields in self._sections.items():
            if any(map(self._is_wrong, fields)):
                self._unfolded.add(title)
            if title != COMMON:
                rows.append(_heading(title, fields, unfolded=title in self._unfolded))
            if title == COMMON or title in self._unfolded:
                rows += [self._row(field, title) for field in fields]
        self.show_vacancy(Vacancy("Nothing to model yet") if session.lacks_table else None)
        self._form.show(rows, current)
        self._panes.under_form.leave(len(rows))
        if session.building and self._built is None:
            self._show_cost("Looking at the columns…")
        command = f"$ {command_from_here(session.spec)}" if session.table else ""
        room = 2 * max(self.size.width, 80)  # three lines, less what wrapping wastes
        self.query_one("#command", Caption).show(shorten(command, room), "muted")
        self._explain_field()
        self.refresh_footer()

    def _row(self, field: Field, title: str) -> Row:
        wrong = self._is_wrong(field)
        return Row(
            key=field.key,
            label=field.label,
            value=self._text_of(field) or field.usual,
            remark="" if wrong else field.remark,
            chosen=bool(field.text),
            wrong=wrong,
            indent=int(title != COMMON or field.key.startswith("params ")),
        )

    def _explain_field(self) -> None:
        session, field, about = self.session, self._field, self.query_one("#about", Caption)
        fault = session.field_errors.get(field.key) if field else None
        if session.problem_error and not session.building:
            fault = fault or str(session.problem_error)
        about.set_class(bool(fault) and len(fault or "") > 2 * self.size.width - 20, "long")
        self._panes.show_field(field, self.help_text()[1] if self._fields else "")
        about.display = bool(fault) or not self._panes.display
        if fault:
            about.show(fault, "danger")
        else:
            about.show(field.help if field else self._about_folding if self._fields else "")


def _heading(title: str, fields: list[Field], *, unfolded: bool) -> Row:
    chosen = ", ".join(f"{field.label} {field.text}" for field in fields if field.text)
    return Row(
        key=title,
        label=title,
        value="" if unfolded else chosen,
        remark="" if unfolded or chosen else ", ".join(field.label for field in fields),
        chosen=True,
        unfolded=unfolded,
    )


def command_from_here(spec: Spec) -> str:
    """Return the spec's command line, with paths relative to the working folder."""
    return command_line(spec.with_paths(relative_path))
