from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="session")
def docs():
    return ROOT / "docs"


@pytest.fixture(params=PAGES, ids=lambda path: path.name)
def page(request):
    return request.param
