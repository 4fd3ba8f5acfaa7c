"""The Results screen's keys: moving between a run's views, and acting on the run."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult

from foldwise.analyses.supervised.views.threshold import AT, threshold
from foldwise.errors import FoldwiseError
from foldwise.registry import find_analysis
from foldwise.runs.jobs import control
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Status
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.results.choices import CHOICE_ACTIONS, ViewChoices
from foldwise.screens.results.editing import RunEditor
from foldwise.screens.results.fetching import NotComputed
from foldwise.screens.results.open_run import Drawn
from foldwise.screens.results.page import ResultsPage
from foldwise.screens.results.position import ViewTabs
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import LEADERBOARD, Change
from foldwise.text.safe import shorten
from foldwise.views.links import OtherView, Target
from foldwise.views.text import plain
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import Hint, hints_for
from foldwise.widgets.side_list import SideList

_STEP_ACTIONS = ("lower_threshold", "raise_threshold")
"""These step any view's value. Users' key settings know them by these names."""
_WITH_NO_RESULT = ("run", "compare", "race", "auto", "leaderboard", "cancel", "skip", "open")
_THRESHOLD_RULES = ("youden", "closest", "best_f1", "least_cost")


class ResultsScreen(BaseScreen):
    AUTO_FOCUS = ""
    DEFAULT_CSS = "ResultsScreen #headline { padding-left: 1; }"
    FOOTER = (
        *("skip", "resume", "go_on", "save_threshold", "lower_threshold", "choose"),
        *(*_THRESHOLD_RULES, "name_part"),
        *(
            "back",
            "sort",
            *CHOICE_ACTIONS,
            "offer",
            "apply_fix",
            "next_tab",
            "next_view",
        ),
        *("zoom", "open_test", "predict", "export", "shuffle", "run", "filter"),
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.page = ResultsPage(self)
        self.position, self._run = self.page.position, self.page.run
        self._fetcher, self._pane = self._run.fetcher, self.page.body.view_pane
        self._choices = ViewChoices(self.app, self.page)
        self._editor = RunEditor(self, self._reload_edited)

    @property
    def drawn(self) -> Drawn:
        return self.page.drawn

    def body(self) -> ComposeResult:
        return self.page.widgets()

    def follow(self, changed: set[Change]) -> None:
        self.page.follow(changed)

    def prepare(self) -> None:
        self.page.prepare()

    def on_resize(self, event: events.Resize) -> None:
        self.page.resize()

    def help_text(self) -> tuple[str, str] | None:
        if (context := self._run.context) is None:
            return None
        return self.position.view.title, self.position.view.full_help(context, self.drawn.values)

    def copyable(self) -> tuple[str, str] | None:
        if self._run.context is None:
            return None
        shown = self.page.body.shows_view
        return "this view", self._pane.plain_text() if shown else plain(self.drawn.view)

    def can(self, action: str) -> bool:
        context, position, state = self._run.context, self.position, self._run.state
        if action == "resume":
            stopped = (Status.CANCELLED, Status.INTERRUPTED, Status.ELIMINATED)
            return state is not None and state.status in stopped
        if action == "back" and self.session.comparing.includes(self.session.run):
            return True
        if context is None:
            return action in _WITH_NO_RESULT
        view, drawn, analysis = position.view, self.drawn, find_analysis(context.spec.analysis)
        in_view = self.page.body.shows_view and self.focused is self._pane.target

        def saves() -> bool:
            return any(name in drawn.values for name in analysis.saved_choices)

        conditions: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("next_view", "previous_view"), lambda: position.siblings[1:]),
            **dict.fromkeys(CHOICE_ACTIONS, lambda: self._choices.of_key(action)),
            # A fix has the same key, and the arrows still step the choice.
            "first_choice": lambda: self._choices.of_key(action) and not view.fixes(context),
            **dict.fromkeys(_STEP_ACTIONS, lambda: self._choices.stepped),
            **dict.fromkeys(_THRESHOLD_RULES, lambda: view is threshold),
            "save_threshold": lambda: self._choices.has_stepped and (view is threshold or saves()),
            "name_part": lambda: drawn.values and analysis.nameable(context.result, drawn.values),
            "back": lambda: position.came_from or self._choices.has_stepped,
            "go_on": lambda: (
                drawn.waiting or drawn.failed or (view.paired and not self._run.is_alone)
            ),
            "choose": lambda: (
                in_view and (self._pane.has_cursor or (view.opens and drawn.view.title))
            ),
            "sort": lambda: in_view and self._pane.lists_rows,
            "zoom": lambda: self.page.body.shows_view and self._pane.has_chart,
            "offer": lambda: view.offer(context),
            "apply_fix": lambda: view.fixes(context),
            "shuffle": lambda: analysis.can_shuffle(context),
            "open_test": lambda: analysis.can_open_test(context.result),
        }
        return action not in conditions or bool(conditions[action]())

    def hint(self, action: str) -> Hint:
        hint, context = super().hint(action), self._run.context
        if context is None:
            return hint
        row = "why" if context.stored.analysis.has_what_if else "record"
        labels = {"choose": row if self._pane.lists_rows else "open", "filter": "all views"}
        if self.page.tabs.display:  # A small window needs the room to name Enter.
            labels |= {"best_f1": "F1"} | ({"open_test": "test"} if self.position.on_first else {})
        label = labels.get(action, hint.label)
        if action in CHOICE_ACTIONS and (choice := self._choices.of_key(action)):
            value = shorten(self.drawn.values[choice.name], 16)
            label = "type" if choice is AT else ": ".join(filter(None, (choice.name, value)))
            if choice is self._choices.stepped and not choice.free:  # The arrows show its value.
                label = "choose"
        elif action == "next_view":
            title = self.position.sibling(1).title
            label = title if title.isupper() else title.lower()
        elif action == "offer" and (offer := self.position.view.offer(context)):
            label = offer.label
        elif action == "go_on" and not self.drawn.waiting:
            label = "try again" if self.drawn.failed else "choose a run"
        elif action == "shuffle" and context.spec.shuffle:
            label = "guess split"
        elif action == "next_tab" and not self.page.tabs.display:
            return next(iter(hints_for(self.app, {"panes": [keys.NEXT]})), hint)
        elif action == "lower_threshold":
            return Hint(
                self.key_of("raise_threshold") + hint.key, self._choices.step_label(), action
            )
        return replace(hint, label=label)

    def footer(self) -> tuple[str, ...]:
        """On the first view, zoom comes last: its charts have views of their own."""
        last = ("zoom",) if self.position.on_first else ()
        return tuple(sorted(self.FOOTER, key=last.__contains__))

    def has_job_to(self, action: str) -> bool:
        return super().has_job_to(action) or (action == "cancel" and bool(self._fetcher.pending))

    def on_view_tabs_chosen(self, chosen: ViewTabs.Chosen) -> None:
        self.page.go(chosen.view)

    def on_side_list_highlighted(self, moved: SideList.Highlighted) -> None:
        self.position.go(self.position.views[moved.row])
        self.page.show()

    async def on_side_list_selected(self) -> None:
        if not await self.perform("go_on"):
            self.focus_next()

    def open_target(self, target: Target, run: StoredRun | None = None) -> None:
        position = self.position
        if not isinstance(target, OtherView):
            super().open_target(target, self.session.run)
        elif details := position.named(target.name):
            # Within one view there is none to go back to, and Esc undoes the step.
            stays = details is position.view
            position.go(details, came_from=position.came_from if stays else position.view)
            for name, value in target.choices.items():
                position.choose(name, value)
            self.page.redraw(focus=True)

    def action_next_tab(self, steps: int = 1) -> None:
        position = self.position
        self.page.go(position.in_group(position.groups.index(position.view.group) + steps))

    def action_previous_tab(self) -> None:
        self.action_next_tab(-1)

    def action_next_view(self) -> None:
        self.page.go(self.position.sibling(1))

    def action_previous_view(self) -> None:
        self.page.go(self.position.sibling(-1))

    def action_filter(self) -> None:
        def chosen(name: str) -> None:
            self.page.go(views[name])

        views = {view.name: view for view in self.position.views}
        rows = {name: (view.group, view.title) for name, view in views.items()}
        dialog = Pick("Go to a view", rows, self.position.view.name)
        self.app.push_screen(dialog, if_answered(chosen))

    def action_back(self) -> None:
        if self._run.context and self.position.came_from:
            self.page.go(self.position.came_from)
        elif self._choices.has_stepped:
            self._choices.step_back()
        else:
            self.session.go(LEADERBOARD)

    async def action_choose(self) -> None:
        if (opens := self.position.view.opens) and (context := self._run.context):
            with suppress(NotComputed, FoldwiseError):  # The view itself gives the cause.
                self.open_target(opens(context, **self.drawn.values))
        else:
            await self._pane.choose()

    def action_sort(self) -> None:
        self._pane.sort()

    def action_zoom(self) -> None:
        self._pane.zoom()

    def action_first_choice(self) -> None:
        self._choices.ask("first_choice")

    def action_second_choice(self) -> None:
        self._choices.ask("second_choice")

    def action_lower_threshold(self, steps: int = 1) -> None:
        self._choices.step(steps)

    def action_raise_threshold(self) -> None:
        self.action_lower_threshold(-1)

    def action_youden(self) -> None:
        self._choices.choose(AT, "youden")

    def action_closest(self) -> None:
        self._choices.choose(AT, "closest")

    def action_best_f1(self) -> None:
        self._choices.choose(AT, "f1")

    def action_least_cost(self) -> None:
        self._editor.ask_costs(partial(self._choices.choose, AT))

    def action_save_threshold(self) -> None:
        if (run := self.session.run) and self.position.view is threshold:
            self._editor.save_threshold(run, self.drawn.values[AT.name])
        elif run:
            self._editor.save_choices(run, self.drawn.values)

    def action_name_part(self) -> None:
        if run := self.session.run:
            self._editor.ask_name(run, self.drawn.values)

    def action_open_test(self) -> None:
        def opened() -> None:
            if self.position.view is threshold:  # which never shows the test set
                self.position.go(self.position.views[0])

        if run := self.session.run:
            self._editor.open_test(run, opened)

    def action_go_on(self) -> None:
        if not (self.drawn.waiting or self.drawn.failed):
            self.page.pairing.ask()
            return
        if self.drawn.failed:
            self._fetcher.forget()
            self.page.redraw()
        if self.drawn.waiting:
            with errors_shown(self.app):
                self._fetcher.ask(self.drawn.waiting)
        self.page.redraw()

    def action_cancel(self) -> None:
        if self._fetcher.pending:
            self._fetcher.cancel(by_user=True)
            self.page.redraw()
        else:
            super().action_cancel()

    def action_resume(self) -> None:
        if run := self.session.run:
            work(self, partial(control.resume, run), self.session.select, group="resume")

    def action_offer(self) -> None:
        run, context = self.session.run, self._run.context
        if run and context and (offer := self.position.view.offer(context)):
            self.session.training.rerun(run, lambda _: offer.spec)

    def action_shuffle(self) -> None:
        session = self.session
        if run := session.run:
            shuffle = not run.spec.shuffle
            if session.problem and session.problem.spec.target == run.spec.target:
                session.set_spec(replace(session.spec, shuffle=shuffle))
            session.training.rerun(run, lambda spec: replace(spec, shuffle=shuffle))

    def action_apply_fix(self) -> None:
        fixes = self.position.view.fixes(self._run.context) if self._run.context else {}

        def chosen(label: str) -> None:
            with errors_shown(self.app):
                self.session.add(fixes[label].options)
                self.notify(f"In the form: {label}. Press {self.key_of('run')} to run again.")

        self.app.push_screen(Pick("Change the form", list(fixes)), if_answered(chosen))

    def _reload_edited(self, run: StoredRun) -> None:
        self.position.reset(threshold)
        self.session.select(StoredRun(run.folder))  # A new object reads the spec again.
