"""A run as a script with no foldwise import: its frame, and the parts that any analysis needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source
from foldwise.datasets.script.loading import reading_code
from foldwise.datasets.table import Table
from foldwise.engine.problem.where import parse_condition
from foldwise.exports.data_files import DataFile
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
    return [Section("Imports", source.imports()), *(each for each in body if each.code)]


def opening(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    """Return the sections that set `data` to the rows that pass --where, `features` and `X`."""
    problem, file = run.problem(), files[0]
    where = problem.spec.where if file.copy is None else ()  # a copy holds only those rows
    lines = [f"data = data[{passes_all(file.table, where)}]"] if where else []
    lines += [source.assign("features", list(problem.features)), "X = data[features]"]
    return [
        Section("Read the table.", read_files(source, files)),
        Section("Choose the columns and rows.", "\n".join(lines)),
    ]


def read_files(source: Source, files: Sequence[DataFile]) -> str:
    """Return the statements that read the table into `data`, and any test file into `test`."""
    source.add_imports(["import hashlib"])
    parts = [_CHECK]
    for each, variable in zip(files, ("data", "test"), strict=False):
        file = f"{variable}_file"
        parts += [
            f"{file} = {literal(str(each.path))}",
            f"check({file}, {literal(each.digest)})",
            reading_code(source, each.table, file, each.columns, variable),
        ]
    return "\n".join(parts)


def passes_all(table: Table, texts: Sequence[str]) -> str:
    """Return the expression for whether each row of `data` passes all the comparisons."""
    conditions = (parse_condition(table, text) for text in texts)
    parts = [f"{column('data', c.column)} {c.sign} {literal(c.value)}" for c in conditions]
    return parts[0] if len(parts) == 1 else " & ".join(f"({part})" for part in parts)


def column(frame: str, name: str) -> str:
    """Return the expression for a column of a variable."""
    return f"{frame}[{literal(name)}]"
