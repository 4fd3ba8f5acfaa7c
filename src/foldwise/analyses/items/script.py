"""Our own functions as part of a script, which then needs no foldwise."""

import inspect
from collections.abc import Callable

from foldwise.codegen.source import Source
from foldwise.exports.script import Section

_IMPORTS = (
    "from collections.abc import Iterator",
    "from typing import Any",
    "import numpy as np",
    "import pandas as pd",
    "from scipy import sparse",
)


def definitions(source: Source, *functions: Callable[..., object]) -> Section:
    source.add_imports(_IMPORTS)
    code = "\n\n".join(map(inspect.getsource, functions))
    return Section("Define the method.", f"Array = np.ndarray\n\n\n{code}")
