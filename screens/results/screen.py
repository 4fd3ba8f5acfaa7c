"""The Results screen: the current run's progress, and then its views."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.geometry import Size

from foldwise.analyses.supervised.views.threshold import AT, threshold
from foldwise.errors import FoldwiseError
from foldwise.registry import find_analysis
from foldwise.runs.jobs import control
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import RunSummary, Status
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import Prompt, errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.results.arranging import arrange
from foldwise.screens.results.body import ResultsBody
from foldwise.screens.results.editing import RunEditor
from foldwise.screens.results.fetching import Fetcher, NotComputed
from foldwise.screens.results.open_run import Drawn, OpenRun, message_view
from foldwise.screens.results.position import ViewPosition, ViewTabs
from foldwise.screens.results.prepared import PreparedViews
from foldwise.screens.results.progress import PROGRESS_LINES, ProgressLines
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import LEADERBOARD, Change
from foldwise.text.numbers import score
from foldwise.text.safe import shorten
from foldwise.views.links import OtherView, Target
from foldwise.views.progress import with_target
from foldwise.views.result_view import Choice, ResultView, Room, views_for
from foldwise.views.text import plain
from foldwise.widgets import keys
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.frame.bars import Hint, hints_for
from foldwise.widgets.pane import is_roomy
from foldwise.widgets.side_list import SideList

_BARS = _MARGINS = 2
_ROOMY_HEIGHT = 30
_LARGE = (170, 48)
_USUAL_PANES = 7
_CHOICE_ACTIONS = ("first_choice", "second_choice")
_STEP_ACTIONS = ("lower_threshold", "raise_threshold")
"""These step any view's value. Users' key settings know them by these names."""
_THRESHOLD_RULES = ("youden", "closest", "best_f1", "least_cost")


class ResultsScreen(BaseScreen):
    AUTO_FOCUS = ""
    DEFAULT_CSS = "ResultsScreen #headline { padding-left: 1; }"
    FOOTER = (
        *("skip", "resume", "go_on", "save_threshold", "lower_threshold", *_THRESHOLD_RULES),
        "name_part",
        *(
            "back",
            "choose",
            "sort",
            *_CHOICE_ACTIONS,
            "offer",
            "apply_fix",
            "next_tab",
            "next_view",
        ),
        *("zoom", "open_test", "predict", "export", "shuffle", "run", "filter"),
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.position = ViewPosition()
        self.drawn = Drawn(message_view())
        self._fetcher = Fetcher(self, self._redraw)
        self._run = OpenRun(self._fetcher, self.key_of)
        self._editor = RunEditor(self, self._reload_edited)
        self._headline, self._tabs = StatusLine(id="headline"), ViewTabs(self.position)
        self._progress, self._body = ProgressLines(), ResultsBody(self.position)
        self._pane = self._body.view_pane
        self._views = PreparedViews(self._run, self._body, self, session.idle)

    def body(self) -> ComposeResult:
        yield from (self._headline, self._tabs, self._progress, self._body)

    def follow(self, changed: set[Change]) -> None:
        if Change.RUN in changed:
            same_run = self._run.load(self.session.run, self._room)
            if context := self._run.context:
                self.position.enter(views_for(context.result), same_run=same_run)
        if changed & {Change.RUN, Change.LOOK} or self._run.context is None:
            self._redraw()

    def prepare(self) -> None:
        """Only build the panes. Reading a run can be slow, and may set the worker to work."""
        if is_roomy(self.app.size):
            self._body.dashboard.add_panes(_USUAL_PANES)

    def on_resize(self, event: events.Resize) -> None:
        self._run.resize(self._room)
        self._redraw()

    def help_text(self) -> tuple[str, str] | None:
        if (context := self._run.context) is None:
            return None
        return self.position.view.title, self.position.view.full_help(context, self.drawn.values)

    def copyable(self) -> tuple[str, str] | None:
        if self._run.context is None:
            return None
        shown = self._body.shows_view
        return "this view", self._pane.plain_text() if shown else plain(self.drawn.view)

    def can(self, action: str) -> bool:
        context, position, state = self._run.context, self.position, self._run.state
        if action == "resume":
            stopped = (Status.CANCELLED, Status.INTERRUPTED, Status.ELIMINATED)
            return state is not None and state.status in stopped
        if action == "back" and self.session.comparing.includes(self.session.run):
            return True
        if context is None:
            return action in ("run", "compare", "race", "leaderboard", "cancel", "skip", "open")
        view, drawn, analysis = position.view, self.drawn, find_analysis(context.spec.analysis)
        in_view = self._body.shows_view and self.focused is self._pane.target

        def saves() -> bool:
            return any(name in drawn.values for name in analysis.saved_choices)

        conditions: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("next_view", "previous_view"), lambda: position.siblings[1:]),
            **dict.fromkeys(_CHOICE_ACTIONS, lambda: self._choice(action)),
            # A fix has the same key, and the arrows still step the choice.
            "first_choice": lambda: self._choice(action) and not view.fixes(context),
            **dict.fromkeys(_STEP_ACTIONS, lambda: self._arrow_choice),
            **dict.fromkeys(_THRESHOLD_RULES, lambda: view is threshold),
            "save_threshold": lambda: self._has_stepped and (view is threshold or saves()),
            "name_part": lambda: drawn.values and analysis.nameable(context.result, drawn.values),
            "back": lambda: position.came_from or self._has_stepped,
            "go_on": lambda: drawn.waiting or drawn.failed or view.paired,
            "choose": lambda: (
                in_view and (self._pane.has_cursor or (view.opens and drawn.view.title))
            ),
            "sort": lambda: in_view and self._pane.lists_rows,
            "zoom": lambda: self._body.shows_view and self._pane.has_chart,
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
        label = labels.get(action, hint.label)
        if action in _CHOICE_ACTIONS and (choice := self._choice(action)):
            value = shorten(self.drawn.values[choice.name], 16)
            label = "type" if choice is AT else ": ".join(filter(None, (choice.name, value)))
            if choice is self._arrow_choice and not choice.free:  # The arrows show its value.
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
        elif action == "next_tab" and not self._tabs.display:
            return next(iter(hints_for(self.app, {"panes": [keys.NEXT]})), hint)
        elif action == "lower_threshold":
            return Hint(self.key_of("raise_threshold") + hint.key, self._step_label(), action)
        return replace(hint, label=label)

    def _step_label(self) -> str:
        choice = self._arrow_choice
        if choice is None or choice.free:
            return "move"
        return f"{choice.name}: {shorten(self.drawn.values[choice.name], 16)}"

    def footer(self) -> tuple[str, ...]:
        """On the first view, Enter and zoom come last: its charts have views of their own."""
        last = ("choose", "zoom") if self.position.on_first else ()
        return tuple(sorted(self.FOOTER, key=last.__contains__))

    def has_job_to(self, action: str) -> bool:
        return super().has_job_to(action) or (action == "cancel" and bool(self._fetcher.pending))

    def on_view_tabs_chosen(self, chosen: ViewTabs.Chosen) -> None:
        self._go(chosen.view)

    def on_side_list_highlighted(self, moved: SideList.Highlighted) -> None:
        self.position.go(self.position.views[moved.row])
        self._show_position()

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
            self._redraw(focus=True)

    def action_next_tab(self, steps: int = 1) -> None:
        position = self.position
        self._go(position.in_group(position.groups.index(position.view.group) + steps))

    def action_previous_tab(self) -> None:
        self.action_next_tab(-1)

    def action_next_view(self) -> None:
        self._go(self.position.sibling(1))

    def action_previous_view(self) -> None:
        self._go(self.position.sibling(-1))

    def action_filter(self) -> None:
        def chosen(name: str) -> None:
            self._go(views[name])

        views = {view.name: view for view in self.position.views}
        rows = {name: (view.group, view.title) for name, view in views.items()}
        dialog = Pick("Go to a view", rows, self.position.view.name)
        self.app.push_screen(dialog, if_answered(chosen))

    def action_back(self) -> None:
        context, choice = self._run.context, self._arrow_choice
        if context and self.position.came_from:
            self._go(self.position.came_from)
        elif context and choice and self._has_stepped:
            self._choose(choice, choice.default_value(context))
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
        self._ask_choice("first_choice")

    def action_second_choice(self) -> None:
        self._ask_choice("second_choice")

    def action_lower_threshold(self, steps: int = 1) -> None:
        if (context := self._run.context) and (choice := self._arrow_choice):
            with suppress(NotComputed, FoldwiseError):  # The steps may still be being computed.
                self._choose(choice, choice.stepped(context, self.drawn.values[choice.name], steps))

    def action_raise_threshold(self) -> None:
        self.action_lower_threshold(-1)

    def action_youden(self) -> None:
        self._choose(AT, "youden")

    def action_closest(self) -> None:
        self._choose(AT, "closest")

    def action_best_f1(self) -> None:
        self._choose(AT, "f1")

    def action_least_cost(self) -> None:
        self._editor.ask_costs(partial(self._choose, AT))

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
            work(self, self.session.store.summaries, self._pick_other, group="others")
            return
        if self.drawn.failed:
            self._fetcher.forget()
            self._redraw()
        if self.drawn.waiting:
            with errors_shown(self.app):
                self._fetcher.ask(self.drawn.waiting)
        self._redraw()

    def action_cancel(self) -> None:
        if self._fetcher.pending:
            self._fetcher.cancel(by_user=True)
            self._redraw()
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

    @property
    def _room(self) -> Room:
        width, height = self.app.size
        if width >= _LARGE[0] and height >= _LARGE[1]:
            return "large"
        return "usual" if height >= _ROOMY_HEIGHT else "small"

    @property
    def _arrow_choice(self) -> Choice | None:
        context = self._run.context
        for choice in self.position.view.choices if self.drawn.values else ():
            if context and choice.arrows and (choice.free or choice.options(context)[1:]):
                return choice
        return None

    @property
    def _has_stepped(self) -> bool:
        """Whether the value that the arrow keys step differs from its default."""
        context, choice = self._run.context, self._arrow_choice
        if context is None or choice is None:
            return False
        return self.drawn.values[choice.name] != choice.default_value(context)

    def _choice(self, action: str) -> Choice | None:
        """Return the choice that a key changes, if the view has it and it has several options."""
        choices, at = self.position.view.choices, _CHOICE_ACTIONS.index(action)
        if self._run.context and self.drawn.values and at < len(choices):
            return choices[at] if choices[at].options(self._run.context)[1:] else None
        return None

    def _ask_choice(self, action: str) -> None:
        if not (self._run.context and (choice := self._choice(action))):
            return
        options, now = choice.options(self._run.context), self.drawn.values[choice.name]
        chosen = if_answered(partial(self._choose, choice))
        if choice.free:
            typed = "" if choice is AT or now in options else now
            prompt = Prompt(self.position.view.title, typed, choice.help, check=choice.check)
            self.app.push_screen(prompt, chosen)
        elif len(options) == 2:
            chosen(options[options[0] == now])
        else:
            self.app.push_screen(Pick(f"Choose the {choice.name}", options, now), chosen)

    def _choose(self, choice: Choice, value: str) -> None:
        if choice in self.position.view.choices:  # The view may have changed behind a dialog.
            self.position.choose(choice.name, value)
            self._redraw()

    def _go(self, view: ResultView) -> None:
        self.position.go(view)
        self._show_position(focus=True)

    def _reload_edited(self, run: StoredRun) -> None:
        self.position.reset(threshold)
        self.session.select(StoredRun(run.folder))  # A new object reads the spec again.

    def _pick_other(self, summaries: list[RunSummary]) -> None:
        def chosen(reference: str) -> None:
            with errors_shown(self.app):
                self._run.pair_with(self.session.store.find(reference))
                self._redraw()

        if (run := self.session.run) is None:
            return
        this = run.summary()
        others = {
            one.run: (
                one.name or one.model or "",
                with_target(one.table, one.target),
                score(one.score),
            )
            for one in sorted(summaries, key=lambda one: one.target != this.target)
            if one.score is not None and one.analysis == this.analysis and one.run != this.run
        }
        if others:
            self.app.push_screen(Pick("Set beside which run?", others), if_answered(chosen))
        else:
            self.notify("There is no other finished run yet. Change the model and run again.")

    def _redraw(self, *, focus: bool = False) -> None:
        """Draw the current view again, after a change to what it shows."""
        self._views.forget()
        self._show_position(focus=focus)

    def _show_position(self, *, focus: bool = False) -> None:
        """Show the current view. It takes the focus if asked to, or if no other pane has it."""
        position, context, run = self.position, self._run.context, self.session.run
        # A demo's caption takes the screen's padding.
        window, roomy = self.app.size - self.styles.padding.totals, is_roomy(self.app.size)
        headline = self._run.headline(run, max(window.width - 3, 20)) if run else []
        self._headline.show("\n".join(headline))
        self._headline.styles.height = len(headline)
        self._tabs.display = context is not None and not roomy
        if context is None:
            content = self._progress.show_job(self.session, self._run.state, self.key_of)
        else:
            self._progress.display = False
            if not roomy:
                self._tabs.show(compact=len(headline) > 1)
        above = _BARS + len(headline) + self._progress.display * PROGRESS_LINES
        size = Size(window.width - _MARGINS, window.height - above) if roomy else None
        framed = size if context or self._progress.display else None
        room = self._body.make_room(framed, listed=context is not None)
        if context is None:
            self.drawn = Drawn(content.view)
            self._body.show(arrange(content, room, self.session.look), run, live=True)
        else:
            self.drawn, arranged = self._views.get(position, room)
            self._body.show(arranged, run, position.view.title)
            self._views.prepare_neighbours(position, room)
        if focus or self.focused not in self.focus_chain:
            self.set_focus(self._body.target)
        self.refresh_footer()
