"""The script as a Jupyter notebook: a cell a section."""

import json
from collections.abc import Sequence
from typing import Any

from foldwise.exports.data_files import DataFile
from foldwise.exports.script import sections, summary
from foldwise.runs.store.run import StoredRun


def notebook(run: StoredRun, origins: Sequence[DataFile]) -> str:
    """Return the text of the notebook, in version 4.5 of the format."""
    imports, *rest = sections(run, origins)
    cells = [_markdown(f"# {summary(run)}"), _code(imports.code)]
    for section in rest:
        cells += [_markdown(section.title), _code(section.code)]
    document = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
        },
        "cells": [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells)],
    }
    return json.dumps(document, indent=1) + "\n"


def _markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip()}


def _code(code: str) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": {}, "source": code.strip(), **unrun}
