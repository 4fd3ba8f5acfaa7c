"""The Results screen: how good the current run is, what it learned and where it fails."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from foldwise.analyses.supervised.views.overview import overview
from foldwise.analyses.supervised.views.threshold import SAVED, threshold
from foldwise.analyses.supervised.views.verdict import alerts, open_fixes
from foldwise.engine.threshold_rule import parse_rule
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs import control
from foldwise.runs.store.state import RunSummary, Status
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import ErrorDialog, Prompt
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.results.editing import RunEditor
from foldwise.screens.session.state import LEADERBOARD
from foldwise.text.numbers import score
from foldwise.text.safe import shorten
from foldwise.views.result_view import Choice
from foldwise.views.split import is_guessed
from foldwise.widgets.bars import Hint
from foldwise.widgets.heatmap import Heatmap

_CHOICE_ACTIONS = ("first_choice", "second_choice")
_JUMP_ACTIONS = ("youden", "closest", "best_f1", "least_cost")
_THRESHOLD_ACTIONS = ("save_threshold", "lower_threshold", "raise_threshold", *_JUMP_ACTIONS)


class ResultsScreen(RunEditor):
    FOOTER = (
        *("skip", "resume", "go_on", "save_threshold", "lower_threshold", *_JUMP_ACTIONS, "back"),
        *("choose", *_CHOICE_ACTIONS, "offer", "apply_fix", "next_tab", "next_view"),
        *("zoom", "open_test", "predict", "export", "shuffle", "run", "filter"),
    )

    def can(self, action: str) -> bool:
        shown, place = self.shown, self.place
        if action == "resume":
            stopped = (Status.CANCELLED, Status.INTERRUPTED)
            return self.state is not None and self.state.status in stopped
        if action == "back" and self.session.comparing.includes(self.session.run):
            return True
        if shown is None:
            return action in ("run", "compare", "leaderboard", "cancel", "skip", "open")
        view, at = place.view, self.settled.get("at", SAVED)
        if action in _THRESHOLD_ACTIONS:
            return view is threshold and (action != "save_threshold" or at != SAVED)
        if action in _CHOICE_ACTIONS:
            return self._choice(action) is not None
        conditions: dict[str, Callable[[], object]] = {
            "next_view": lambda: place.siblings[1:],
            "previous_view": lambda: place.siblings[1:],
            "back": lambda: place.came_from or at != SAVED,
            "go_on": lambda: self.wanted or self.failed or view.paired,
            "choose": lambda: self.stage.has_cells,
            "zoom": lambda: self.stage.has_chart,
            "offer": lambda: view.offer(shown),
            "apply_fix": lambda: view is alerts and open_fixes(shown.result),
            "shuffle": lambda: shown.spec.shuffle or is_guessed(shown.result.split, shown.spec),
            "open_test": lambda: shown.result.rows.test and shown.result.test is None,
        }
        return action not in conditions or bool(conditions[action]())

    def hint(self, action: str) -> Hint:
        hint, shown = super().hint(action), self.shown
        if shown is None:
            return hint
        view, label = self.place.view, hint.label
        if action in _CHOICE_ACTIONS and (choice := self._choice(action)):
            value = shorten(self.settled[choice.name], 16)
            label = "type" if choice.free else f"{choice.name}: {value}"
        elif action == "next_view":
            label = _in_a_sentence(self.place.sibling(1).title)
        elif action == "choose":
            label = "its rows"
        elif action == "offer" and (offer := view.offer(shown)):
            label = offer.label
        elif action == "go_on" and not self.wanted:
            label = "try again" if self.failed else "choose a run"
        elif action == "shuffle" and shown.spec.shuffle:
            label = "guess split"
        elif action == "filter":
            label = "all views"
        elif action == "lower_threshold" and self.offers(action):
            return Hint(self.key_of("raise_threshold") + hint.key, "move", action)
        return replace(hint, label=label)

    def footer(self) -> tuple[str, ...]:
        """The overview's chart has a view of its own, so there the next steps come first."""
        on_overview = self.shown is not None and self.place.view is overview
        return tuple(sorted(self.FOOTER, key=lambda action: on_overview and action == "zoom"))

    def steers(self, action: str) -> bool:
        return super().steers(action) or (action == "cancel" and bool(self.fetcher.pending))

    def action_cancel(self) -> None:
        if self.fetcher.pending:
            self.withdraw()
        else:
            super().action_cancel()

    def action_next_tab(self) -> None:
        self._step_tab(1)

    def action_previous_tab(self) -> None:
        self._step_tab(-1)

    def action_choose(self) -> None:
        self.stage.choose()

    def action_zoom(self) -> None:
        self.stage.zoom()

    def action_next_view(self) -> None:
        self.go(self.place.sibling(1))

    def action_previous_view(self) -> None:
        self.go(self.place.sibling(-1))

    def action_filter(self) -> None:
        def chosen(name: str | None) -> None:
            if view := self.place.named(name):
                self.go(view)

        views = {view.name: (view.group, view.title) for view in self.place.views}
        self.app.push_screen(Pick("Go to a view", views, self.place.view.name), chosen)

    def action_back(self) -> None:
        if self.shown and self.place.came_from:
            self.go(self.place.came_from)
        elif self.shown and self.settled.get("at", SAVED) != SAVED:
            self.settle("at", SAVED)
        else:
            self.session.go(LEADERBOARD)

    def on_heatmap_selected(self, cell: Heatmap.Selected) -> None:
        place, matrix = self.place, cell.heatmap.matrix
        if listing := place.named(place.view.cell_view):
            place.go(listing, came_from=place.view)
            place.chosen.update(actual=matrix.rows[cell.row], predicted=matrix.columns[cell.column])
            self.redraw()

    def action_first_choice(self) -> None:
        self._change(self._choice("first_choice"))

    def action_second_choice(self) -> None:
        self._change(self._choice("second_choice"))

    def action_go_on(self) -> None:
        if not (self.wanted or self.failed):
            work(self, self.session.store.summaries, self._pick_other, group="others")
            return
        if self.failed:
            self.fetcher.forget()
            self.redraw()
        if self.wanted:
            try:
                self.fetcher.ask(self.wanted)
            except FoldwiseError as error:
                self.app.push_screen(ErrorDialog(error))
        self.redraw()

    def action_offer(self) -> None:
        run = self.session.run
        if run and self.shown and (offer := self.place.view.offer(self.shown)):
            self.session.training.rerun(run, lambda _: offer.spec)

    def action_shuffle(self) -> None:
        session, run = self.session, self.session.run
        if run is None:
            return
        shuffle = not run.spec.shuffle
        if session.problem and session.problem.spec.target == run.spec.target:
            session.set_spec(replace(session.spec, shuffle=shuffle))
        session.training.rerun(run, lambda spec: replace(spec, shuffle=shuffle, name=None))

    def action_apply_fix(self) -> None:
        fixes = open_fixes(self.shown.result) if self.shown else {}

        def chosen(label: str | None) -> None:
            if label is None:
                return
            try:
                self.session.add(fixes[label].options)
            except FoldwiseError as error:
                self.app.push_screen(ErrorDialog(error))
            else:
                self.notify(f"In the form: {label}. Press {self.key_of('run')} to run again.")

        self.app.push_screen(Pick("Change the form", list(fixes)), chosen)

    def action_resume(self) -> None:
        if run := self.session.run:
            work(self, partial(control.resume, run), self.session.select, group="resume")

    def _step_tab(self, steps: int) -> None:
        groups = self.place.groups
        at = groups.index(self.place.view.group)
        self.go(self.place.last_in(groups[(at + steps) % len(groups)]))

    def _choice(self, action: str) -> Choice | None:
        """Return the choice that a key changes, if the view has one with more than one value."""
        choices, position = self.place.view.choices, _CHOICE_ACTIONS.index(action)
        if self.shown and self.settled and position < len(choices):
            return choices[position] if choices[position].options(self.shown)[1:] else None
        return None

    def _change(self, choice: Choice | None) -> None:
        if not (self.shown and choice):
            return
        options, now = choice.options(self.shown), self.settled[choice.name]
        chosen = partial(self.settle, choice.name)
        if self.place.view is threshold:
            words = "A probability from 0 to 1, or youden, closest, f1 or cost:FP,FN."
            self.app.push_screen(Prompt("Threshold", "", words, check=parse_rule), chosen)
        elif len(options) == 2:
            chosen(options[options[0] == now])
        else:
            self.app.push_screen(Pick(f"Choose the {choice.name}", options, now), chosen)

    def _pick_other(self, summaries: list[RunSummary]) -> None:
        def chosen(reference: str | None) -> None:
            if reference and self.shown:
                try:
                    other = self.fetcher.shown(self.session.store.find(reference))
                except FoldwiseError as error:
                    self.app.push_screen(ErrorDialog(error))
                else:
                    self.shown = replace(self.shown, other=other)
                    self.redraw()

        target = ", ".join(self.shown.result.target) if self.shown else None
        others = {
            one.run: (one.name or one.model or "", f"{one.table} → {one.target}", score(one.score))
            for one in sorted(summaries, key=lambda one: one.target != target)
            if one.score is not None and self.shown and one.run != self.shown.id
        }
        if others:
            self.app.push_screen(Pick("Set beside which run?", others), chosen)
        else:
            self.notify("There is no other finished run yet. Change the model and run again.")


def _in_a_sentence(title: str) -> str:
    """Return a title with no capital, unless it is all capitals, as ROC is."""
    return title if title.isupper() else title.lower()
