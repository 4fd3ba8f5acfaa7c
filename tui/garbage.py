"""Keeping Python's garbage collector from holding up a key."""

import gc
import sys


class _SpareImports:
    """Sets aside what imports have made. Searching it for cycles takes a fifth of a second."""

    def __init__(self) -> None:
        self._modules = 0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] and len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()


def collect_briefly() -> None:
    """Have each later collection pass over the libraries, which are never garbage."""
    gc.callbacks.append(_SpareImports())
