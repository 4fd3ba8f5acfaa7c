"""Keeps Python's garbage collector from delaying the response to a key."""

import gc
import sys


class _FreezeImports:
    """Freezes the objects made by new imports. Searching them for cycles takes 0.2 seconds."""

    def __init__(self) -> None:
        self._modules = 0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] and len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()


def exempt_imports_from_gc() -> None:
    """Make later collections skip imported modules, which are never garbage."""
    gc.callbacks.append(_FreezeImports())
