"""Writing output files atomically, and never over an input file or into the store."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.datasets.location import split_table
from foldwise.demo_guard import refuse_if_confined
from foldwise.errors import InputError
from foldwise.recipe.files import absolute, files_in
from foldwise.runs.signals import before_ending
from foldwise.runs.store.files import default_root

if TYPE_CHECKING:
    from foldwise.engine.spec import Spec
    from foldwise.runs.store.run import StoredRun


class OutputExistsError(InputError):
    """The output would replace one or more files, and the user has not agreed to that."""

    title = "The file exists"

    def __init__(self, *paths: Path) -> None:
        self.files = " and ".join(map(str, paths))
        exist, them = ("exist", "them") if paths[1:] else ("exists", "it")
        super().__init__(f"{self.files} already {exist}. Pass --force to replace {them}.", "output")


def run_files(run: StoredRun) -> tuple[str | Path | None, ...]:
    """Return the paths that an export must not overwrite: the run's inputs and the store."""
    return *source_files(run.spec), run.root


def source_files(spec: Spec) -> list[str]:
    """Return every file that a spec reads."""
    found = []
    for file in filter(None, (spec.file, spec.test_file, *spec.recipe.files)):
        with suppress(InputError):  # a folder or pattern that has no files any more
            found += files_in("/dev/stdin" if file == "-" else absolute(file))
    return found


def _is_inside(path: Path, folder: Path) -> bool:
    """Tell whether `path` is in `folder`, or in a folder that one of its entries links to."""
    folders = [folder, *(each for each in folder.iterdir() if each.is_symlink() and each.is_dir())]
    return any(parent.samefile(each) for parent in path.resolve().parents for each in folders)


def _check(path: Path, inputs: Iterable[str | Path | None], *, force: bool) -> None:
    """Raise unless `path` may be written. Links to `inputs` or into the store are refused too."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.", "output")
        if not path.resolve().parent.is_dir():
            raise InputError(f"The folder of {path} does not exist. Create it first.", "output")
        named = (Path(split_table(str(each))[0]) for each in (*inputs, default_root()) if each)
        kept = [each for each in named if each.exists()]
        if any(each.is_dir() and _is_inside(path, each) for each in kept):
            raise InputError(
                f"{path} is in the store, where only runs are kept. Choose another place.", "output"
            )
        if not path.is_file():
            return
        if any(map(path.samefile, kept)):
            raise InputError(
                f"{path} is an input, and is never replaced. Choose another name.", "output"
            )
    except (OSError, RuntimeError) as error:  # a loop of links is a RuntimeError before 3.13
        raise _unwritable(path, error) from error
    if not force:
        raise OutputExistsError(path)


@contextmanager
def output_file(
    path: Path, inputs: Iterable[str | Path | None], *, force: bool, private: bool = False
) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only if the block ends without an error.

    A `private` file is for its owner alone. Any other follows the umask, or the file it replaces.
    """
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
                draft.touch(0o600 if private else 0o666, exist_ok=False)
                if final.exists() and not private:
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
