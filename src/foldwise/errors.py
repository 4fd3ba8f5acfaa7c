"""Failures that the user can mend, as opposed to bugs."""

from collections.abc import Iterable
from difflib import get_close_matches


class FoldwiseError(Exception):
    """An expected failure, whose message says what happened, where, and what to do."""

    title = "Something went wrong"
    exit_code = 1


class InputError(FoldwiseError, ValueError):
    """A file, option or request that cannot be used. `option` names the option to change."""

    title = "Check the input"
    exit_code = 2

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class CostlyError(InputError):
    """A job that would take very long. It runs once the user confirms it."""

    title = "This would take a long time"

    def __init__(self, reason: str, option: str | None = None) -> None:
        super().__init__(reason, option)
        self.reason = reason
        """The message for a user who can be asked, and so needs no flag."""

    def __str__(self) -> str:
        return f"{self.reason} To run it anyway, add --yes."


class ModelPendingError(InputError):
    """A request that needs the final model, made while that is being fitted."""

    def __init__(self, message: str = "Waiting for the final model, which is still being fitted."):
        super().__init__(message)


class StoreError(FoldwiseError):
    """The run store cannot be read or written."""

    title = "The run store has a problem"


class RunError(FoldwiseError):
    """A run gave no model."""

    title = "The run failed"


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest of `known`, or else lists the first few.

    >>> suggest("Sale", ["TV", "Sales"])
    'Did you mean "Sales"?'
    """
    names = list(known)
    folded = {name.casefold(): name for name in names}
    if near := get_close_matches(word.casefold(), folded, n=1):
        return f'Did you mean "{folded[near[0]]}"?'
    if not names:
        return "There are none to choose from."
    more = f" and {len(names) - 25} more" if len(names) > 25 else ""
    return f"Choose from: {', '.join(names[:25])}{more}."
