import pytest

from foldwise.engine.options import make_spec
from foldwise.recipe.read import read_shaped


@pytest.fixture(scope="session")
def shaped():
    """Reads a source with some options. Other keywords are DataFrames that those options name."""

    def read(source, frames=None, **options):
        spec = make_spec(options)
        return read_shaped(source, spec.reading, spec.recipe, frames=frames)

    return read
