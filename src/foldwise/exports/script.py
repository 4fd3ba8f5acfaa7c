"""A run as a script with no foldwise import: the parts that every analysis shares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source
from foldwise.datasets.script.loading import reading_code
from foldwise.datasets.table import Table
from foldwise.exports.data_files import DataFile, ReadFile
from foldwise.recipe.filter import all_of, uses_sql
from foldwise.recipe.join import Joined
from foldwise.recipe.query import sql_function
from foldwise.recipe.shaped import Step, needed_for
from foldwise.recipe.stack import stack_code
from foldwise.runs.store.run import StoredRun

_CHECK = """\
def check(path, sha256):
    with open(path, "rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise RuntimeError(
                f"{path} has changed, so the scores may not be the run's. "
                "Export again, or remove the call to check() to use it anyway."
            )

"""
_PASSWORD = "# Any password comes from PGPASSWORD or ~/.pgpass."


@dataclass(frozen=True)
class Section:
    """Some statements under a title. A title is ours, and never holds the user's text."""

    title: str
    code: str


def script(run: StoredRun, files: Sequence[DataFile]) -> str:
    """Return the text of the script."""
    imports, *rest = sections(run, files)
    parts = [f'"""{summary(run)}"""', imports.code, *(f"# {s.title}\n{s.code}" for s in rest)]
    return "\n\n".join(parts) + "\n"


def summary(run: StoredRun) -> str:
    """Return a sentence that says what the code is."""
    versions = run.versions()
    return (
        f"The {run.header.model} model of foldwise run {run.id}.\n\n"
        f"It was trained with scikit-learn {versions['scikit-learn']} and pandas "
        f"{versions['pandas']}.\n"
    )


def sections(run: StoredRun, files: Sequence[DataFile]) -> list[Section]:
    """Return the code in the order that it runs, the imports first."""
    source = Source()
    body = run.analysis.script(run, source, files)
    ours = source.copied()
    body = [Section("Define what scikit-learn lacks.", ours and f"{ours}\n"), *body]
    return [Section("Imports", source.imports()), *(each for each in body if each.code)]


def opening(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    """Return the sections that set `data` to the rows that pass --where, `features` and `X`."""
    problem, file = run.problem(), files[0]
    spec, lines = problem.spec, []
    if spec.where and not file.is_copy:
        lines.append(f"data = data[{passes_all(file.table, spec.where)}]")
    if spec.complete and not file.is_copy:
        lines.append(source.assign("data", call(":data.dropna", subset=spec.complete)))
    lines += [source.assign("features", list(problem.features)), "X = data[features]"]
    return [
        Section("Read the table.", read_files(source, files)),
        Section("Choose the columns and rows.", "\n".join(lines)),
    ]


def read_files(source: Source, files: Sequence[DataFile]) -> str:
    """Return the statements that read and shape the table as `data`, and a test file as `test`."""
    source.add_imports(["import hashlib"])
    first = files[0]
    steps = needed_for(first.table, first.columns)[0]
    lines = [] if all(file.url for each in files for file in each.files) else [_CHECK]
    if steps or uses_sql(all_of(first.table, first.conditions)):
        lines.append(sql_function(source))
    for each, variable in zip(files, ("data", "test"), strict=False):
        lines += _read_stacked(source, each.parts, variable)
    for step in steps:
        if isinstance(step, Joined):
            parts = first.lookups[step.lookup]
            lines += ["", *_read_stacked(source, parts, step.lookup)]
            lines += step.lookup_code(source) if parts[0].copy is None else []
    if steps:
        lines += ["", "", *_shape_function(source, first, steps), "", ""]
        lines += [f"{name} = shape({name})" for name in ("data", "test")[: len(files)]]
    return "\n".join(lines)


def _read_stacked(source: Source, parts: Sequence[ReadFile], variable: str) -> list[str]:
    names = [f"{variable}_{n}" for n, _ in enumerate(parts, start=1)] if parts[1:] else [variable]
    lines = []
    for part, name in zip(parts, names, strict=True):
        file = f"{name}_file"
        lines += [
            f"{file} = {literal(part.url or str(part.path))}",
            _PASSWORD if part.url else f"check({file}, {literal(part.digest)})",
            reading_code(source, part.table, file, part.columns, name),
        ]
    read = {name: part.table.columns[name] for part in parts for name in part.columns if parts[1:]}
    return [*lines, *stack_code(source, variable, names, read)] if parts[1:] else lines


def _shape_function(source: Source, file: DataFile, steps: Sequence[Step]) -> list[str]:
    """Return the script's `shape()`. Steps that make no feature run only if their inputs exist."""
    required = needed_for(file.table, file.features)[0]
    lines = [
        "def shape(data):",
        '    """Return rows as they are read, with the joined and derived columns."""',
        "    data = data.copy()",
    ]
    for step in steps:
        if any(step is own for own in required):
            lines += step.code(source, "data", 1)
        else:
            lines.append(f"    if set(data).issuperset({literal(step.inputs)}):")
            lines += step.code(source, "data", 2)
    return [*lines, "    return data"]


def passes_all(table: Table, texts: Sequence[str]) -> str:
    """Return the expression for whether each row of `data` passes all the conditions."""
    return all_of(table, texts).code("data")


def column(frame: str, name: str) -> str:
    """Return the expression for a column of a variable."""
    return f"{frame}[{literal(name)}]"
