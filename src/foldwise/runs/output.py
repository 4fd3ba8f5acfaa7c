"""Files that the user asked for: whole or absent, and never in place of an input."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.errors import InputError
from foldwise.runs.confinement import refuse_if_confined
from foldwise.runs.signals import before_ending

if TYPE_CHECKING:
    from foldwise.runs.stored import StoredRun


class OutputExistsError(InputError):
    """The output would replace one or more files. It does once the user says yes."""

    title = "The file exists"

    def __init__(self, *paths: Path) -> None:
        self.files = " and ".join(map(str, paths))
        exist, them = ("exist", "them") if paths[1:] else ("exists", "it")
        super().__init__(f"{self.files} already {exist}. Pass --force to replace {them}.", "output")


def run_files(run: StoredRun) -> tuple[str | None, ...]:
    """Return the files that a run read, which are inputs to all that is made from it."""
    return run.spec.file, run.spec.test_file


def _check(path: Path, inputs: Iterable[str | Path | None], *, force: bool) -> None:
    """Raise unless `path` may be written. No link or other spelling gets round `inputs`."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.", "output")
        if not path.resolve().parent.is_dir():
            raise InputError(f"The folder of {path} does not exist. Create it first.", "output")
        if not path.is_file():
            return
        if any(source and Path(source).exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"{path} is an input, and is never replaced. Choose another name.", "output"
            )
    except (OSError, RuntimeError) as error:  # a loop of links is a RuntimeError before 3.13
        raise _unwritable(path, error) from error
    if not force:
        raise OutputExistsError(path)


@contextmanager
def output_file(path: Path, inputs: Iterable[str | Path | None], *, force: bool) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only if the block ends without an error."""
    refuse_if_confined("write files")
    inputs = tuple(inputs)
    _check(path, inputs, force=force)
    try:
        if path.exists() and not path.is_file():
            yield path  # a device or a pipe, which a rename would replace
            return
        final = path.resolve()
        draft = final.with_name(f".foldwise-{secrets.token_hex(4)}{''.join(path.suffixes[-2:])}")
        try:
            with before_ending(lambda _: draft.unlink(missing_ok=True)):
                draft.touch(exist_ok=False)
                if final.exists():
                    shutil.copymode(final, draft)
                yield draft
            # Writing may have taken minutes, in which another program may have taken the name.
            _check(path, inputs, force=force)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: Exception) -> InputError:
    code = getattr(error, "errno", None)
    cause = os.strerror(code) if code else str(error)
    return InputError(f"Cannot write {path}: {cause}. Choose another place.", "output")
