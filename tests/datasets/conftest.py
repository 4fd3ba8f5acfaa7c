import pandas as pd
import pytest

from foldwise.codegen.source import Source
from foldwise.datasets.read import read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.script.loading import reading_code


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Read a table from text or bytes, with reading options as keywords."""
    return lambda content, **options: read_table(write(content), ReadOptions(**options))


@pytest.fixture(scope="session")
def cells():
    """Return a table's or a frame's columns as lists, with None for what is missing."""

    def cells(table):
        frame = table if isinstance(table, pd.DataFrame) else table.frame
        return {
            name: [None if pd.isna(value) else value for value in frame[name]] for name in frame
        }

    return cells


@pytest.fixture(scope="session")
def said():
    """Return the notes on a table that name a reading option, as one text."""
    return lambda table, option: " ".join(n.message for n in table.notes if n.option == option)


@pytest.fixture(scope="session")
def scripted():
    """Return the frame that the plain pandas code for a table makes."""

    def scripted(table, path, names=None):
        code = reading_code(source := Source(), table, "PATH", names)
        assert "foldwise" not in code
        variables = {"PATH": path}
        exec(f"{source.imports()}\n{code}", variables)
        return variables["data"]

    return scripted
