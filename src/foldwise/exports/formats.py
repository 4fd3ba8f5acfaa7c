"""The export formats, and writing each of them. Imports nothing heavy."""

from __future__ import annotations

import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.engine.options import spec_toml
from foldwise.errors import InputError, suggest
from foldwise.runs.results.output import OutputExistsError, output_file, run_files

if TYPE_CHECKING:
    from foldwise.exports.data_files import DataFile
    from foldwise.runs.store.run import StoredRun


@dataclass(frozen=True)
class Format:
    suffix: str
    help: str


FORMATS = {
    "script": Format(".py", "Plain pandas and scikit-learn that print the same scores."),
    "notebook": Format(".ipynb", "The same code, as a Jupyter notebook."),
    "model": Format(".joblib", "The fitted pipeline, for joblib.load."),
    "report": Format(".html", "One page with charts; Markdown if it ends in .md."),
    "spec": Format(".toml", "The run's options, for train --spec."),
    "predictions": Format(".csv", "Held-out predictions with their rows; also .parquet, .xlsx."),
    "forecast": Format(".csv", "Each coming period and its interval; also .parquet, .xlsx."),
    "clusters": Format(".csv", "The rows with their clusters; also .parquet, .xlsx."),
    "rules": Format(".csv", "Every association rule; also .parquet, .xlsx."),
    "recommendations": Format(".csv", "Every user's top ten; also .parquet, .xlsx."),
    "similar-items": Format(".csv", "Every item's top ten; also .parquet, .xlsx."),
}
_CODE = ("script", "notebook")


def file_name(run: StoredRun, kind: str) -> str:
    """Return a name for an export, such as `titanic-logistic.py`."""
    stem = run.spec.name or f"{run.header.table_name.partition('.')[0]}-{run.header.model}"
    return re.sub(r"\W+", "-", stem).strip("-")[:80] + FORMATS[kind].suffix


def export(run: StoredRun, kind: str, path: Path, force: bool = False) -> tuple[str, ...]:
    """Write the run to `path` in one of `FORMATS`, and return what the user should know of it."""
    _check_kind(run, kind)
    run.wait_for_model()
    if kind in _CODE:
        return _export_code(run, kind, path, force)
    with output_file(path, run_files(run), force=force) as draft:
        if kind == "model":
            from foldwise.exports.model import save_model

            return save_model(run, draft)
        if FORMATS[kind].suffix == ".csv":
            from foldwise.runs.results.prediction_files import write_rows

            return write_rows(run.analysis.exported_rows(run, kind), draft, path.suffix)
        markdown = path.suffix.lower() in (".md", ".markdown")
        draft.write_text(text_of(run, kind, markdown=markdown), encoding="utf-8")
    return ()


def text_of(run: StoredRun, kind: str, *, markdown: bool = False) -> str:
    """Return an export as text. A model is binary, so it is refused."""
    _check_kind(run, kind)
    if kind == "spec":
        return spec_toml(replace(run.spec, name=None))  # a name serves one run
    run.wait_for_model()
    if FORMATS[kind].suffix == ".csv":
        from foldwise.runs.results.prediction_files import csv_parts

        return "".join(csv_parts(run.analysis.exported_rows(run, kind), lambda: None))
    if kind == "report":
        from foldwise.exports.report.write import report

        return report(run, format="markdown" if markdown else "html")
    if kind in _CODE:
        from foldwise.exports.data_files import data_files_of

        return _code(run, kind, data_files_of(run, None))
    raise InputError("A model is not text. Name a file for it, such as model.joblib.", "output")


def _check_kind(run: StoredRun, kind: str) -> None:
    if kind not in (kinds := run.analysis.exports):
        of = f" for {run.header.analysis}" if kind in FORMATS else ""
        raise InputError(f'There is no export "{kind}"{of}. {suggest(kind, kinds)}')


def _export_code(run: StoredRun, kind: str, path: Path, force: bool) -> tuple[str, ...]:
    from foldwise.exports.data_files import data_files_of

    origins = data_files_of(run, path)
    read = [file for origin in origins for file in origin.files]
    copies = {file.path: file.copy for file in read if file.copy is not None}
    try:
        with ExitStack() as files:
            draft = files.enter_context(output_file(path, run_files(run), force=force))
            draft.write_text(_code(run, kind, origins), encoding="utf-8")
            for copy, content in copies.items():
                private = output_file(copy, run_files(run), force=force, private=True)
                files.enter_context(private).write_bytes(content)
    except OutputExistsError:
        # One yes replaces the code and the copies of its tables, so the question names them all.
        raise OutputExistsError(*filter(Path.is_file, (path, *copies))) from None
    notes = [file.note for file in read if file.note]
    if run.from_another_release:
        notes.append(
            "Another release of foldwise trained this run. The code fits as this one does, so its "
            "scores differ if that model's fitting has been corrected since."
        )
    return tuple(notes)


def _code(run: StoredRun, kind: str, origins: list[DataFile]) -> str:
    from foldwise.exports.notebook import notebook
    from foldwise.exports.script import script

    return script(run, origins) if kind == "script" else notebook(run, origins)
