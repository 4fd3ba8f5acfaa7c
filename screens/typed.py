"""Several values of an option, typed in one field."""

import shlex

from foldwise.errors import InputError


def split_words(text: str) -> list[str]:
    """Return the values in `text`. One that holds a space goes in quotes, as in a shell."""
    try:
        return shlex.split(text)
    except ValueError:
        raise InputError("A quote is not closed.") from None
