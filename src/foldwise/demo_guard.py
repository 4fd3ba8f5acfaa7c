"""Keeping a demo, which may be a stranger's, from reaching outside its own store.

The mark is in the environment, so that the worker and every process that it starts inherit it.
"""

import os

from foldwise.errors import FoldwiseError

CONFINED = "FOLDWISE_CONFINED"


class ConfinedError(FoldwiseError):
    title = "Not in a demo"


def refuse_if_confined(deed: str) -> None:
    """Raise inside a demo. Call it wherever a user's file is written or a connection made."""
    if os.environ.get(CONFINED):
        raise ConfinedError(f"A demo cannot {deed}. To do that, quit and start foldwise itself.")
