"""Values as Python source, for exported scripts."""

import math

import numpy as np


def literal(value: object) -> str:
    r"""Return a string, a number, None, or a list or dict of them. Text is always safely quoted.

    >>> print(literal('w "kg"\n'), literal({"a": ["it's", float("inf")]}))
    'w "kg"\n' {"a": ["it's", float("inf")]}
    """
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, str):
        quoted = repr(str(value))
        return quoted if '"' in value else f'"{quoted[1:-1]}"'
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, int | float):
        return repr(value)
    raise TypeError(f"{type(value).__name__} has no literal")
