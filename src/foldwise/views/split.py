"""How a run's rows are split, in words."""

from foldwise.engine.alert import Alert
from foldwise.engine.result import Split
from foldwise.engine.spec import Spec
from foldwise.text.safe import shorten

NAME_WIDTH = 16


def split_words(split: Split) -> str:
    """Return what keeps rows apart, or nothing for shuffled rows.

    >>> split_words(Split(group="shop", time="day")), split_words(Split(copies=True))
    ('by shop and time', 'with copies together')
    """
    parts = (split.group and shorten(split.group, NAME_WIDTH), split.time and "time")
    if named := " and ".join(filter(None, parts)):
        return f"by {named}"
    return "with copies together" if split.copies else ""


def is_guessed(split: Split, spec: Spec) -> bool:
    """Return whether foldwise, not the user, chose to keep rows apart."""
    return bool(split_words(split)) and not (spec.group or spec.time)


def announces(alert: Alert, split: Split) -> bool:
    """Return whether an alert only says what `split_sentence` does."""
    return alert.code in ("grouped", "time-ordered") or (
        split.copies and alert.code == "duplicates"
    )


def split_sentence(split: Split) -> str:
    """Return how the rows were split and why."""
    return f"Split {split_words(split) or 'at random'}{split.reason and ': '}{split.reason}."
