"""What a report says, as blocks: every view of the run, then its data, choices and versions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from foldwise.analyses.supervised.views.scope import row_account
from foldwise.codegen.source import Source
from foldwise.datasets.table import Table
from foldwise.engine.explanations import Arguments, Explanation
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.options import command_line
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.result import Result
from foldwise.engine.spec import Spec
from foldwise.engine.training.build_result import winner_of
from foldwise.errors import InputError
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import count, percent
from foldwise.views.blocks import Beside, Block, Grid, Line
from foldwise.views.result_view import ResultView, RunContext, views_for
from foldwise.views.split import split_sentence
from foldwise.views.stored import run_context

_QUICK_RUN_SECONDS = 5
"""Costly views take several times as long as the training did, so only a quick run gets them."""

_WITHOUT = frozenset({"rows", "worst"})
"""The views that list rows of the table. A report is made to be passed on, and the data is not."""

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


class _NotComputedError(Exception):
    """A view needs a costly explanation that nobody has asked for yet."""


def gather(run: StoredRun) -> Report:
    """Return the report of `run`. It leaves a sealed test set sealed."""
    result = run.result()
    title = f"{result.model} → {', '.join(result.target)}"
    sections = (*_results(run), _data(run, result), _choices(run, result), _versions(run))
    return Report(f"{run.name}: {title}" if run.name else title, _summary(run, result), sections)


def _summary(run: StoredRun, result: Result) -> str:
    if result.test is not None:
        test = f"test set opened {count(result.test.looks, 'time')}"
    else:
        test = "test set sealed" if result.rows.test else "no test set"
    task = f"{result.task} (positive {result.positive})" if result.positive else result.task
    day = datetime.fromtimestamp(run.created, UTC).date()
    rows = f"{result.validation}, {count(result.rows.train, 'row')}"
    return " · ".join([run.header.table_name, task, rows, test, f"run {run.id} of {day}"])


def _results(run: StoredRun) -> list[ReportSection]:
    subject = _frugal(run)
    groups: dict[str, list[Part]] = {}
    for view in views_for(subject.result):
        if not view.paired and view.name not in _WITHOUT:
            groups.setdefault(view.group.value, []).append(_part(view, subject))
    return [ReportSection(group, tuple(parts)) for group, parts in groups.items()]


def _frugal(run: StoredRun) -> RunContext:
    """Return the run for its views, which may start no long computation."""
    subject = run_context(run)
    quick = (run.state().seconds or 0) <= _QUICK_RUN_SECONDS

    def fetch(explanation: Explanation[Any], arguments: Arguments) -> Any:
        if explanation.costly and not quick and not run.explanation(explanation.name, arguments):
            raise _NotComputedError
        return subject.fetch(explanation, arguments)

    return replace(subject, fetch=fetch)


def _part(view: ResultView, subject: RunContext) -> Part:
    try:
        return Part(view.title, view.draw(subject, _used_columns(view, subject)).blocks, view.help)
    except _NotComputedError:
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


def _reading_notes(table: Table, result: Result) -> Iterator[str]:
    """Yield how the file was read, quoting only cells that are known to be of a used column."""
    for note in table.notes:
        if note.column in result.left_out:
            continue
        if note.column or note.option in _ABOUT_THE_FILE:
            yield note.message
        else:
            # From the first quote to the last, since a cell may hold quotes of its own.
            yield re.sub(r'(?s)".*"', "…", note.message).replace(": ….", ".")


def _data(run: StoredRun, result: Result) -> ReportSection:
    table = run.table()
    roles = {name: f"left out: {reason}" for name, reason in result.left_out.items()}
    roles |= dict.fromkeys(result.features, "feature") | dict.fromkeys(result.target, "target")
    columns = [
        (name, column.kind.value, percent(table.frame[name].isna().mean()), roles.get(name, ""))
        for name, column in table.columns.items()
    ]
    uses = Grid((), row_account(result))
    notes = (Line(note, "info") for note in _reading_notes(table, result))
    listed = Grid(("column", "kind", "missing", "role"), columns, text_columns=(0, 1, 3))
    return ReportSection("Data", (Part("Rows", (uses, *notes)), Part("Columns", (listed,))))


def _choices(run: StoredRun, result: Result) -> ReportSection:
    spec = _without_folders(run.spec)
    design = [
        ("model", result.model),
        ("task", f"{result.task}: {result.task_reason}"),
        ("validation", result.validation),
        ("baseline", result.baseline_rule.name(result.task)),
        ("split", split_sentence(result.split).removeprefix("Split ").removesuffix(".")),
        ("ranked by", METRICS[result.metric].label),
        ("seed", str(spec.seed)),
    ]
    parameters = [(name, str(value)) for name, value in result.params.items()]
    stacks = ((_facts("Design", design),), (_facts("Parameters", parameters),))
    parts = [Part("", (Beside(stacks if parameters else stacks[:1]),))]
    if result.model != AUTO:  # A blend has no single recipe.
        pipeline = Source().assign("pipeline", pipeline_call(run.problem(), winner_of(result)))
        parts.append(Part("Fitted inside each fold", (), code=pipeline))
    parts.append(Part("To train it again", (), code=command_line(replace(spec, name=None))))
    return ReportSection("Choices", tuple(parts))


def _without_folders(spec: Spec) -> Spec:
    """Return `spec` without what describes the user's own machines."""
    file, test_file = (path and Path(path).name for path in (spec.file, spec.test_file))
    return replace(spec, file=file, test_file=test_file, cluster=None)


def _versions(run: StoredRun) -> ReportSection:
    return ReportSection("Versions", (Part("", (_facts("", list(run.versions().items())),)),))


def _facts(title: str, pairs: Sequence[tuple[str, str]]) -> Grid:
    return Grid((), pairs, title, text_columns=(0, 1), wrap=True)
