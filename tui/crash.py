"""The crash log, which holds none of the user's data."""

import platform
import time
import traceback
from pathlib import Path

from foldwise.errors import StoreError
from foldwise.runs.store.files import make_folder, write_file
from foldwise.runs.store.header import installed_versions


def report_crash(error: BaseException, root: Path) -> str:
    """Write a private log under `root`, and return a message that says where it is.

    Neither holds any of the user's data: an exception's message can quote a cell, so only its
    type and the lines of code that led to it are kept.
    """
    path = root / "logs" / time.strftime("crash-%Y%m%d-%H%M%S.log")
    log = crash_log(error)
    try:
        make_folder(path.parent)
        write_file(path, log.encode())
        where = f"The details are in {path}, which holds none of your data."
    except StoreError:
        where = f"No log could be written, so here are the details:\n{log}"
    return f"foldwise stopped because of a bug. Any running job goes on.\n{where}"


def crash_log(error: BaseException) -> str:
    """Return the platform, the versions and the lines of code that led to `error`."""
    versions = " ".join(f"{name}={version}" for name, version in installed_versions().items())
    return f"{platform.platform()}\n{versions}\n\n{_trace(error)}"


def _trace(error: BaseException) -> str:
    cause = error.__cause__ or error.__context__
    frames = "".join(traceback.format_tb(error.__traceback__))
    words = f": {error}" if type(error) in (ImportError, ModuleNotFoundError, NameError) else ""
    own = f"Traceback (most recent call last):\n{frames}{type(error).__qualname__}{words}\n"
    return f"{_trace(cause)}\nwhich led to:\n\n{own}" if cause else own
