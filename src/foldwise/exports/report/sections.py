"""What a report says, as blocks: every view of the run, then its data, choices and versions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from foldwise.datasets.table import Table
from foldwise.engine.explanations import Arguments, Explanation
from foldwise.engine.options import command_line
from foldwise.engine.result import RunResult
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import percent
from foldwise.views.blocks import Beside, Block, Grid, Line
from foldwise.views.result_view import ResultView, RunContext, views_for
from foldwise.views.stored import run_context
from foldwise.views.summary import row_uses

_QUICK_RUN_SECONDS = 5
"""Costly views take several times as long as the training did, so only a quick run gets them."""

_ABOUT_THE_FILE = ("sep", "sheet")
"""The options whose reading notes quote a separator or a sheet's name, and no cell."""


@dataclass(frozen=True)
class Part:
    title: str
    blocks: tuple[Block, ...]
    help: str = ""
    code: str = ""
    """Lines to show exactly as they are."""


@dataclass(frozen=True)
class ReportSection:
    title: str
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    sections: tuple[ReportSection, ...]
    opening: tuple[Part, ...] = ()
    """The first screen, in plain words. If there is one, a page folds its sections."""


@dataclass(frozen=True, kw_only=True)
class ReportFacts:
    """What an analysis says of a run in its report, beside the views."""

    title: str
    summary: Sequence[str]
    """A few phrases for the line under the title."""
    rows: Sequence[tuple[str, str]]
    """Each use of the table's rows, with their number."""
    design: Sequence[tuple[str, str]]
    parameters: Mapping[str, object]
    parts: tuple[Part, ...] = ()
    """More for the section on choices."""
    opening: Callable[[RunContext], tuple[Part, ...]] = lambda run: ()
    """Gives the first screen. A costly explanation may raise `NotComputedError`."""


class NotComputedError(Exception):
    """A view needs a costly explanation that nobody has asked for yet."""


def gather(run: StoredRun) -> Report:
    """Return the report of `run`. It leaves a sealed test set sealed."""
    facts, day = run.analysis.report_facts(run), datetime.fromtimestamp(run.created, UTC).date()
    title = f"{run.name}: {facts.title}" if run.name else facts.title
    summary = " · ".join([run.header.table_name, *facts.summary, f"run {run.id} of {day}"])
    sections = (*_results(run), _data(run, facts), _choices(run, facts), _versions(run))
    return Report(title, summary, sections, facts.opening(_frugal(run)))


def usual_facts(run: StoredRun) -> ReportFacts:
    """Return the facts that any run has."""
    result, spec = run.result(), run.spec
    seed = [("seed", str(spec.seed))] if "seed" in run.analysis.options else []
    return ReportFacts(
        title=run.analysis.headline(result),
        summary=(),
        rows=row_uses(result),
        design=[("model", run.header.model), *seed],
        parameters=spec.params,
    )


def _results(run: StoredRun) -> list[ReportSection]:
    subject = _frugal(run)
    groups: dict[str, list[Part]] = {}
    for view in views_for(subject.result):
        # Reports get shared, so they leave out views that list the user's rows.
        if not (view.paired or view.lists_rows or _is_unopened(view, subject)):
            groups.setdefault(str(view.group), []).append(_part(view, subject))
    return [ReportSection(group, tuple(parts)) for group, parts in groups.items()]


def _is_unopened(view: ResultView, subject: RunContext) -> bool:
    """Return whether the view waits to be asked for, and nobody has done so."""

    def stored(explanation: Explanation[Any], arguments: Arguments) -> Any:
        if (value := subject.stored.explanation(explanation.name, arguments)) is None:
            raise NotComputedError
        return value

    try:
        if view.on_request:
            view.draw(replace(subject, fetch=stored))
    except (NotComputedError, InputError):
        return True
    return False


def _frugal(run: StoredRun) -> RunContext:
    """Return a `RunContext` that refuses to compute slow explanations for a slow run."""
    subject = run_context(run)
    quick = (run.state().seconds or 0) <= _QUICK_RUN_SECONDS

    def fetch(explanation: Explanation[Any], arguments: Arguments) -> Any:
        if explanation.costly and not quick and not run.explanation(explanation.name, arguments):
            raise NotComputedError
        return subject.fetch(explanation, arguments)

    return replace(subject, fetch=fetch)


def _part(view: ResultView, subject: RunContext) -> Part:
    try:
        return Part(view.title, view.draw(subject, _used_columns(view, subject)).blocks, view.help)
    except NotComputedError:
        command = f"foldwise show {subject.id} --view {view.name}"
        reason = f"Slow to compute for this run. To include it, first run: {command}"
    except InputError as error:
        reason = str(error)
    return Part(view.title, (Line(reason, "muted"),))


def _used_columns(view: ResultView, subject: RunContext) -> dict[str, str]:
    """Return a column that the run uses, for a view that can show any column of the table."""
    unused = subject.result.left_out
    return {
        choice.name: next(name for name in choice.options(subject) if name not in unused)
        for choice in view.choices
        if choice.name == "column"
    }


def _reading_notes(table: Table, result: RunResult) -> Iterator[str]:
    """Yield how the file was read, quoting only cells that are known to be of a used column."""
    for note in table.notes:
        if note.column in result.left_out:
            continue
        if note.column or note.option in _ABOUT_THE_FILE:
            yield note.message
        else:
            # From the first quote to the last, since a cell may hold quotes of its own.
            yield re.sub(r'(?s)".*"', "…", note.message).replace(": ….", ".")


def _data(run: StoredRun, facts: ReportFacts) -> ReportSection:
    table, result = run.table(), run.result()
    roles = {name: f"left out: {reason}" for name, reason in result.left_out.items()}
    roles |= dict.fromkeys(result.features, "feature") | dict.fromkeys(run.header.target, "target")
    columns = [
        (name, column.kind.value, percent(table.frame[name].isna().mean()), roles.get(name, ""))
        for name, column in table.columns.items()
    ]
    uses = Grid((), facts.rows)
    notes = (Line(note, "info") for note in _reading_notes(table, result))
    listed = Grid(("column", "kind", "missing", "role"), columns, text_columns=(0, 1, 3))
    return ReportSection("Data", (Part("Rows", (uses, *notes)), Part("Columns", (listed,))))


def _choices(run: StoredRun, facts: ReportFacts) -> ReportSection:
    parameters = [(name, str(value)) for name, value in facts.parameters.items()]
    stacks = ((_facts("Design", facts.design),), (_facts("Parameters", parameters),))
    command = command_line(replace(_without_folders(run.spec), name=None))
    first = Part("", (Beside(stacks if parameters else stacks[:1]),))
    return ReportSection(
        "Choices", (first, *facts.parts, Part("To train it again", (), code=command))
    )


def _without_folders(spec: Spec) -> Spec:
    """Return `spec` without what describes the user's own machines."""
    return replace(spec.with_paths(lambda path: Path(path).name), cluster=None)


def _versions(run: StoredRun) -> ReportSection:
    return ReportSection("Versions", (Part("", (_facts("", list(run.versions().items())),)),))


def _facts(title: str, pairs: Sequence[tuple[str, str]]) -> Grid:
    return Grid((), pairs, title, text_columns=(0, 1), wrap=True)
