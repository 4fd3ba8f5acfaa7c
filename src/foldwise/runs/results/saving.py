"""Writing a run's result, arrays, model and explanations into its folder."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import msgspec

from foldwise.engine.explanations import Arguments, Explanation
from foldwise.engine.predictions import Array
from foldwise.engine.result import RunResult
from foldwise.errors import StoreError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.files import make_folder, replacing, write_file
from foldwise.runs.store.parquet import write_arrays
from foldwise.runs.store.pickles import write_model
from foldwise.runs.store.run import MODEL, RESULT, StoredRun


def save_result(
    run: StoredRun, result: RunResult, arrays: Mapping[str, Mapping[str, Array]], model: Any
) -> None:
    """Store a result with its arrays, and with its model unless that is None."""
    # All are written before any is renamed, and the result is renamed last.
    with ExitStack() as drafts:

        def draft(name: str) -> Path:
            return drafts.enter_context(replacing(run.folder / name))

        with draft(RESULT).open("ab") as file:
            file.write(_encoded(result))
        for name, columns in arrays.items():
            write_arrays(draft(f"{name}.parquet"), columns)
        if model is not None:
            write_model(draft(MODEL), model)


def save_eager_explanations(run: StoredRun, result: RunResult, context: object) -> None:
    """Compute what the overview needs, so that it shows with no model and no wait."""
    for found in run.analysis.usual_explanations.values():
        # No explanation is worth losing a run for. Its fault shows when it is asked for.
        if found.eager(result):
            with suppress(Exception):
                save_explanation(run, result, context, found, {})


def save_explanation(
    run: StoredRun, result: RunResult, context: object, found: Explanation[Any], args: Arguments
) -> Any:
    """Return an explanation as it reads back, and keep it if the store will take it."""
    with ignoring_warnings():
        encoded = _encoded(found.compute(context, **args))
    path = run.explanation_path(found, result, args)
    with suppress(StoreError):
        make_folder(path.parent, parents=False)
        write_file(path, encoded)
    return found.decode(encoded)


def _encoded(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda from_numpy: from_numpy.tolist())
