"""The views of a finished run, for the Results screen, `show --view` and the report alike.

A view is a function under `@result_view` among an analysis's `views`. It asks its run for the
explanations that it needs, and only arranges what they hold.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

from foldwise.engine.alert import Fix
from foldwise.engine.explanations import Arguments, Explanation
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import RunResult
from foldwise.engine.spec import Spec, Value
from foldwise.errors import InputError, suggest
from foldwise.registry import SUPERVISED, find_analysis
from foldwise.views.blocks import Block, View

if TYPE_CHECKING:
    import typing_extensions

    from foldwise.runs.store.run import StoredRun
    from foldwise.views.links import Target

    R = typing_extensions.TypeVar("R", bound=RunResult, default=Any)
else:
    R = TypeVar("R")

T = TypeVar("T")
Room: TypeAlias = Literal["small", "usual", "large"]


@dataclass(frozen=True, kw_only=True)
class RunContext(Generic[R]):
    """A finished run, as a view sees it."""

    id: str
    spec: Spec
    result: R
    fetch: Callable[[Explanation[Any], Arguments], Any]
    """Returns an explanation's value. In the app it raises until the worker has computed it."""
    stored: StoredRun
    """The stored run, from which links read their rows."""
    other: RunContext[R] | None = None
    """The run that a paired view sets beside this one."""
    room: Room = "usual"
    """The size of the screen, for a view that shows less or more to suit it."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """For a view's `panes`: the value of each of its choices."""

    def explain(self, explanation: Explanation[T], **arguments: Value) -> T:
        """Return an explanation of this run."""
        value: T = self.fetch(explanation, arguments)
        return value


@dataclass(frozen=True)
class Choice:
    """An argument of a view, such as the feature to show."""

    name: str
    options: Callable[[RunContext], Sequence[str]]
    default: int = 0
    """A position among the options."""
    free: bool = False
    """Whether other values may be given too, which the view then checks itself."""
    help: str = ""
    """What may be typed for a free choice."""
    check: Callable[[str], object] | None = None
    """Raises an `InputError` for typed text that a free choice cannot take."""
    arrows: bool = False
    """Whether the arrow keys step this choice. A view has at most one such choice."""
    step: Callable[[RunContext, str, int], str] | None = None
    """Returns the value some steps from a given one. By default a step is the next option."""
    shared: bool = False
    """Whether all the run's views with a shared choice of this name show the same value."""

    def default_value(self, run: RunContext) -> str:
        options = self.options(run)
        return options[min(self.default, len(options) - 1)]

    def stepped(self, run: RunContext, value: str, steps: int) -> str:
        """Return the value `steps` from `value`, stopping at the first and the last."""
        if self.step:
            return self.step(run, value, steps)
        options = self.options(run)
        at = options.index(value if value in options else self.default_value(run))
        return options[max(min(at + steps, len(options) - 1), 0)]


@dataclass(frozen=True)
class Offer:
    """A related run that one key starts from a view, such as the same model with no penalty."""

    label: str
    spec: Spec


@dataclass(frozen=True)
class Tile:
    """A pane of an overview. Enter on it opens the view called `view`.

    A row of panes with a plot shares the spare height, and any other is as tall as its content.
    """

    title: str
    """Shown unless its first block has a title."""
    view: str
    blocks: Callable[[], Sequence[Block]] | None = None
    """What the pane shows, if not that view's own blocks. It may call `run.explain`."""
    width: int = 1
    """Its share of the row's width."""


@dataclass(frozen=True)
class ResultView:
    """A view's name, help and choices. As `@result_view(...)`, it decorates the view's function."""

    name: str
    title: str
    """A word or two, for the tab's list of views."""
    group: str
    _: KW_ONLY
    order: int = 0
    """Its place in the group."""
    help: str
    """In plain words: what it is, how to read it and what good looks like."""
    applies: Callable[[Any], bool] = lambda result: True
    choices: tuple[Choice, ...] = ()
    paired: bool = False
    """Whether it needs `RunContext.other`."""
    panes: Callable[[RunContext], Sequence[Sequence[Tile]]] | None = None
    """Rows of panes, which a larger window shows in place of the view."""
    opens: Callable[..., Target] | None = None
    """Where Enter leads in a view with no cursor. It takes the same arguments as `arrange`."""
    offer: Callable[[RunContext], Offer | None] = lambda run: None
    fixes: Callable[[RunContext], Mapping[str, Fix]] = lambda run: {}
    """The changes to the form that the view offers, by label."""
    metrics: Callable[[RunContext], Sequence[str]] = lambda run: ()
    """The metrics that the view shows, which its help then defines."""
    lists_rows: bool = False
    """Whether it shows rows of the table, which a report must leave out."""
    on_request: bool = False
    """Whether a report has it only once it has been computed, by being opened or shown."""
    arrange: Callable[..., View] = lambda run: View("", ())
    """The decorated function, which takes a `RunContext`, and each choice as a keyword."""

    def __call__(self, arrange: Callable[..., View]) -> ResultView:
        return replace(self, arrange=arrange)

    def full_help(self, run: RunContext, values: Mapping[str, str]) -> str:
        """Return the help, then a line on the chosen metric and on each other one shown."""
        names = dict.fromkeys((values.get("metric", ""), *self.metrics(run)))
        metrics = (METRICS[name] for name in names if name in METRICS)
        return "\n".join((self.help, *(f"{each.label}: {each.help}" for each in metrics)))

    def choice_values(self, run: RunContext, chosen: Mapping[str, str]) -> dict[str, str]:
        """Return a value for each choice: the one in `chosen`, or else its default."""
        names = [choice.name for choice in self.choices]
        for name in chosen:
            if name not in names:
                hint = suggest(name, names)
                raise InputError(f'The view "{self.name}" has no choice "{name}". {hint}', "view")
        return {choice.name: self._value(run, choice, chosen) for choice in self.choices}

    def draw(self, run: RunContext, chosen: Mapping[str, str] | None = None) -> View:
        """Return this view of `run`, or raise an `InputError` that says why there is none."""
        if self.paired and run.other is None:
            raise InputError(f'The view "{self.name}" needs a second run to compare with.', "view")
        return self.arrange(run, **self.choice_values(run, chosen or {}))

    def _value(self, run: RunContext, choice: Choice, chosen: Mapping[str, str]) -> str:
        options = choice.options(run)
        if not options:
            raise InputError(f'This run has no {choice.name} that "{self.name}" can show.', "view")
        value = chosen.get(choice.name, choice.default_value(run))
        if value not in options and not choice.free:
            raise InputError(f'No {choice.name} "{value}" here. {suggest(value, options)}', "view")
        return value


result_view = ResultView


@cache
def result_views(analysis: str = SUPERVISED) -> dict[str, ResultView]:
    """Return every view of an analysis by name, in the order of the tabs."""
    found = find_analysis(analysis)
    views = {view.name: view for view in found.views()}.values()
    tabs = list(dict.fromkeys((*found.tabs, *(view.group for view in views))))
    return {v.name: v for v in sorted(views, key=lambda v: (tabs.index(v.group), v.order))}


def views_for(result: RunResult) -> list[ResultView]:
    """Return the views that apply to `result`, in the order of the tabs."""
    return [view for view in result_views(result.analysis).values() if view.applies(result)]


def find_view(name: str, result: RunResult) -> ResultView:
    """Return the view of `result` called `name`, or raise an `InputError` that offers others."""
    views = {view.name: view for view in views_for(result)}
    if name in views:
        return views[name]
    if name in result_views(result.analysis):
        listed = ", ".join(views)
        raise InputError(
            f'The view "{name}" does not apply to this run. These do: {listed}.', "view"
        )
    raise InputError(f'There is no view "{name}". {suggest(name, views)}', "view")
