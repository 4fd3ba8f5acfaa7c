"""The class that every analysis extends, and the values that it returns.

`--help` and the app's first frame import each analysis's class, so its module must import nothing
heavy. Methods import what they need. `setup` runs in the app, which never imports scikit-learn.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypedDict, cast

from foldwise.analyses.output import Output, R
from foldwise.engine.option_types import OptionType
from foldwise.engine.options import OPTIONS, Option
from foldwise.engine.spec import Spec, Value
from foldwise.errors import CostlyError, InputError, RunError, suggest

if TYPE_CHECKING:
    from pathlib import Path

    from typing_extensions import TypeVar

    from foldwise.datasets.table import Table
    from foldwise.engine.alert import Alert
    from foldwise.engine.models.entry import Model, Parameter
    from foldwise.engine.predictions import Array
    from foldwise.engine.problem.base import BaseProblem
    from foldwise.engine.result import Rows
    from foldwise.engine.units import Candidate, Outcome, Runner, Unit
    from foldwise.runs.store.comparisons import Comparison
    from foldwise.runs.store.header import Header
    from foldwise.runs.store.run import StoredRun
    from foldwise.runs.store.state import Provisional

    P = TypeVar("P", bound=BaseProblem, default=Any)
    Outcomes = tuple[Outcome, ...]
else:
    from typing import TypeVar

    P = TypeVar("P")

_OF_EVERY_ANALYSIS = ("Reading", "Recipe", "Running")
"""The groups of options that every analysis takes."""


@dataclass(frozen=True)
class Method:
    """One of the models that an analysis offers as `--model`, with what it takes as `--param`."""

    name: str
    title: str
    help: str
    parameters: tuple[Parameter, ...] = ()
    tasks: ClassVar[tuple[()]] = ()
    install_command: ClassVar[None] = None

    def values(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """Return every parameter's value: the given one, checked, or else its default."""
        known = {each.name: each for each in self.parameters}
        for name in given.keys() - known.keys():
            hint = suggest(name, known)
            raise InputError(f'{self.name} has no parameter "{name}". {hint}', "params")
        return {
            n: each.check(given[n]) if n in given else each.default for n, each in known.items()
        }


@dataclass(frozen=True, eq=False)
class Findings(Generic[R]):
    """What a run stores when it ends."""

    result: R
    arrays: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)
    """Groups of arrays, for `StoredRun.arrays`. Those in one group have the same length."""
    model: Any = None
    """Anything picklable, for `StoredRun.model`."""


class SharedFields(TypedDict):
    analysis: str
    rows: Rows
    features: tuple[str, ...]
    left_out: dict[str, str]
    alerts: tuple[Alert, ...]


class Analysis(Output[R], Generic[P, R]):
    """One kind of run, with its problem type `P` and its result type `R`.

    A subclass sets `title`, `help` and `result_type`, and writes `perform` and `run`. All else has
    a default, here and in `Output`. docs/architecture.md has a whole example.
    """

    title: ClassVar[str]
    """The goal in a few words, for the form, such as "find clusters"."""
    help: ClassVar[str]
    """What its command does."""
    examples: ClassVar[tuple[str, ...]] = ()
    """Command lines, for `--help`."""
    shared_options: ClassVar[tuple[str, ...]] = ("features", "drop", "where", "seed")
    """Those of `OPTIONS` that it takes, beside the options for reading and running."""
    own_options: ClassVar[tuple[Option, ...]] = ()
    """Its other options. One that is named like one of `OPTIONS` takes its place in the spec."""
    models: ClassVar[Mapping[str, Method | Model]] = {}
    form: ClassVar[str] = "foldwise.analyses.form:SpecForm"
    """The class that lists the form's fields, imported when the app needs it."""
    needs_target: ClassVar[bool] = False
    can_compare: ClassVar[bool] = False
    """Whether `compare` ranks its models, which needs a `metric`."""
    comparer: ClassVar[str] = "foldwise.analyses.comparison.comparer:Comparer"
    """The class that lines up and scores its models for `compare`."""
    metric: ClassVar[str] = ""
    """The name of the headline score, if it has one: by default a field of the result."""
    lower_is_better: ClassVar[bool] = False
    saved_choices: ClassVar[tuple[str, ...]] = ()
    """The choices of its views, such as k, that `revise` can save with a finished run."""
    target_as: ClassVar[str] = ""
    """The option that takes the form's target when the goal changes to this one."""
    derived_files: ClassVar[tuple[str, ...]] = ("refits",)
    """What it adds to a finished run's folder, to be removed if the run starts again."""

    # Options

    @property
    def command(self) -> str:
        return self.name

    @cached_property
    def options(self) -> Mapping[str, Option]:
        """Every option that it takes, by name, its own first."""
        options = {one.name: one for one in self.own_options}
        if self.models:
            names = tuple(self.models)
            shape, help = OptionType("NAME", names), f"The model: {', '.join(names)}."
            options.setdefault("model", replace(OPTIONS["model"], shape=shape, help=help))
        if any(model.parameters for model in self.models.values()):
            options.setdefault("params", replace(OPTIONS["params"], help="A model's parameter."))
        for name, option in OPTIONS.items():
            if option.group in _OF_EVERY_ANALYSIS or name in self.shared_options:
                options.setdefault(name, option)
        return options

    def applies(self, option: str, spec: Spec, problem: P | None) -> bool:
        """Return whether the form shows an option. `problem` is None until the spec is valid."""
        return True

    def is_likely(self, table: Table) -> bool:
        """Return whether a table plainly calls for this analysis, which `r` then offers first."""
        return False

    def default_model(self, spec: Spec) -> str:
        return next(iter(self.models), self.name)

    def named_columns(self, spec: Spec) -> dict[str, tuple[str, ...]]:
        """Return the columns named by options whose metavar is COL, such as --label, by option."""
        named = {n: one.of(spec) for n, one in self.options.items() if one.shape.metavar == "COL"}
        return {n: (own,) if isinstance(own, str) else own for n, own in named.items() if own}

    # The problem

    @property
    def problem_type(self) -> type[Any]:
        """The dataclass that `setup` returns. Its fields but `table` and `spec` are stored."""
        from foldwise.engine.problem.base import UnsupervisedProblem

        return UnsupervisedProblem

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> P:
        """Return the problem that a spec sets on a table, or raise an `InputError`.

        Every guess is made here, once. By default the rows are those that pass --where, and the
        features leave out constants, identifiers, the `named_columns` and what gives --label away.
        """
        from foldwise.engine.options import change
        from foldwise.engine.setup.build_problem import build_unsupervised_problem
        from foldwise.recipe.shaped import made_with

        reserved = {}
        for option, given in self.named_columns(spec).items():
            names = tuple(table.find(name, option) for name in given)
            shape, flag = self.options[option].shape, self.options[option].flag
            spec = change(spec, {option: shape.plain(names) if shape.repeats else names[0]})
            for name in names:
                if name.casefold() in map(str.casefold, spec.features):
                    raise InputError(f'"{name}" is the {flag}, so it cannot be a feature.', option)
                reserved[name] = f"used as {flag}"
            for name in made_with(table, names) if option == "label" else ():
                if name.casefold() not in map(str.casefold, spec.features):
                    reserved.setdefault(name, f"made from the same values as {names[0]}")
        if isinstance(model := self.models.get(spec.model or self.default_model(spec)), Method):
            model.values(spec.params)
        problem = build_unsupervised_problem(table, spec, reserved)
        return cast("P", replace(problem, spec=replace(problem.spec, target=spec.target)))

    def model_of(self, problem: P) -> str:
        return problem.spec.model or self.default_model(problem.spec)

    def metric_of(self, problem: P) -> str:
        return problem.spec.metric or self.metric

    def seconds(self, problem: P) -> float:
        """Return a rough estimate of the whole run's time on one core."""
        return 0.0

    def is_instant(self, problem: P) -> bool:
        """Return whether the run is sure to be so quick that no fit need be stoppable."""
        return False

    def check_cost(self, problem: P) -> None:
        """Raise an `InputError` for a job that cannot run, or a `CostlyError` to ask for a yes."""
        from foldwise.engine.training.cost import CONFIRM_SECONDS

        if (seconds := self.seconds(problem)) > CONFIRM_SECONDS and not problem.spec.yes:
            hours = f"{seconds / 3600:,.1f} hours"
            raise CostlyError(f"This may take {hours} of one core. Use --sample N.", "sample")

    def check_test_set(self, problem: P) -> None:
        if not problem.rows.test:
            advice = " Use a --test-size above 0." if "test_size" in self.options else ""
            raise InputError(f"There is no test set to open.{advice}", "test_size")

    def begin(self, folder: Path, header: Header, problem: P) -> Header:
        """Store a new run's decisions in its folder, and return its header."""
        from foldwise.runs.store.decisions import decisions_of, write_decisions

        write_decisions(folder, decisions_of(problem))
        return header

    def restore(self, run: StoredRun) -> P:
        """Return a stored run's problem, with no guess made again."""
        from foldwise.runs.store.decisions import read_decisions

        decisions = read_decisions(run.folder, self.problem_type)
        problem: P = self.problem_type(table=run.table(), spec=run.spec, **decisions)
        return problem

    # The work

    def run(self, problem: P, runner: Runner) -> Findings[R]:
        """Have the runner perform units, and return what their outcomes add up to.

        It must ask for the same units each time, since resuming calls it again and reads the
        finished ones from the journal. On a cancel the runner raises `Stopped`: let that pass, or
        catch it to return the best so far. Slow work belongs in `perform`, which can be stopped.
        """
        raise NotImplementedError

    def perform(self, problem: P, unit: Unit, candidate: Candidate) -> Outcome:
        """Fit one candidate of a unit, usually in another process. An exception is its error."""
        raise NotImplementedError

    def performer(self, problem: P) -> Callable[[Unit, Callable[[Candidate], None]], Outcomes]:
        """Return what performs one process's units. Override it to share work among them."""
        from foldwise.engine.training.attempt import attempt

        def perform(unit: Unit, on_start: Callable[[Candidate], None]) -> Outcomes:
            outcomes = []
            for candidate in unit.candidates:
                on_start(candidate)
                outcomes.append(attempt(candidate, partial(self.perform, problem, unit, candidate)))
            return tuple(outcomes)

        return perform

    def provisional_fit(self, problem: P) -> Callable[[], Provisional | None] | None:
        """Return a picklable function that quickly scores a sample of a slow job, if it has one."""
        return None

    def import_ahead(self, problem: P, candidate: Candidate) -> None:
        """Import what a candidate needs, once for all processes and before any time limit runs."""
        self.preload()

    def shared_fields(self, problem: P, *alerts: Alert) -> SharedFields:
        """Return the fields that every result has, with `alerts` after the problem's own."""
        return SharedFields(
            analysis=self.name,
            rows=problem.rows,
            features=problem.features,
            left_out=problem.left_out,
            alerts=(*problem.alerts, *alerts),
        )

    def save(self, run: StoredRun, problem: P, findings: Findings[R]) -> R:
        """Store what `run` found, and return the stored result."""
        from foldwise.runs.results.saving import save_eager_explanations, save_result

        save_result(run, findings.result, findings.arrays, findings.model)
        save_eager_explanations(run, result := self.read_result(run), run)
        return result

    def refit(self, run: StoredRun) -> Any:
        """Return the run's model, fitted again from its stored problem."""
        from foldwise.analyses.refitting import PlainRunner

        problem = run.problem()
        return self.run(problem, PlainRunner(self.performer(problem))).model

    def revise(self, run: StoredRun, choices: Mapping[str, str], names: Mapping[str, str]) -> R:
        """Return the result with some `saved_choices` and the user's names, ready to be stored."""
        raise InputError(f"A run of {self.name} has nothing to name.")

    def nameable(self, result: R, choices: Mapping[str, str]) -> dict[str, str]:
        """Return the things that the user can name, such as clusters, with their names so far."""
        return {}

    def score(self, result: R) -> float | None:
        """Return the headline score, which lists of runs show."""
        score: float | None = getattr(result, self.metric, None)
        return score

    def loss(self, metric: str, score: float) -> float:
        """Return a score, negated if need be so that lower is better."""
        from foldwise.engine.metrics import METRICS

        if metric in METRICS:
            return METRICS[metric].loss(score)
        return score if self.lower_is_better else -score

    def metric_label(self, metric: str) -> str:
        from foldwise.engine.metrics import METRICS

        return METRICS[metric].label if metric in METRICS else metric

    def run_comparison(self, comparison: Comparison) -> None:
        """Run a queued comparison."""
        from foldwise.analyses.comparison.job import run_queued

        run_queued(comparison)

    def winner_of(self, comparison: Comparison) -> str | None:
        """Return the id of a finished comparison's best run."""
        from foldwise.analyses.comparison.leaderboard import Standings

        best = Standings(comparison).read().best
        return best.run if best else None


def outcomes_of(runner: Runner, units: Sequence[Unit]) -> list[Outcome]:
    """Return the outcomes of the units, in their order. A failed one raises a `RunError`."""
    finished = {unit.key: outcomes for unit, outcomes in runner.run(units)}
    outcomes = [outcome for unit in units for outcome in finished[unit.key]]
    for outcome in outcomes:
        if outcome.error:
            raise RunError(f"{outcome.candidate.model} failed: {outcome.error}")
    return outcomes
