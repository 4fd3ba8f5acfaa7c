"""Keeps Python's garbage collector from searching the objects that imports make."""

import atexit
import gc
import sys

_WHILE_IMPORTING = 10_000
"""The new objects between collections. Few modules make as many."""


class _FreezeImports:
    """Freezes the objects made by new imports. Searching them for cycles takes 0.2 seconds."""

    def __init__(self) -> None:
        self._modules = 0
        self._usual = gc.get_threshold()[0]

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase == "start":
            importing, self._modules = len(sys.modules) != self._modules, len(sys.modules)
            gc.set_threshold(_WHILE_IMPORTING if importing else self._usual)
            if importing:
                gc.freeze()


def exempt_imports_from_gc() -> None:
    """Make later collections skip imported modules. Only for a process that is foldwise's own."""
    if not any(isinstance(callback, _FreezeImports) for callback in gc.callbacks):
        gc.callbacks.append(_FreezeImports())
        atexit.register(gc.freeze)  # or Python would search everything again as it ends
