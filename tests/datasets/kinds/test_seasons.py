import pytest

from foldwise.datasets.reading import Kind


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("2000-01 2001-02 2002-03", Kind.CATEGORY),
        ("2003/04 2004/05 NA", Kind.CATEGORY),
        (" ".join(f"{year}-{(year + 1) % 100:02}" for year in range(2000, 2013)), Kind.CATEGORY),
        ("2000-01 2000-02 2001-02", Kind.DATE),
        ("2000-01 2001-01 2002-01", Kind.DATE),
    ],
)
def test_seasons_are_not_months(cells, kind, read):
    text = "when,x\n" + "".join(f"{cell},{n}\n" for n, cell in enumerate(cells.split() * 3))
    assert read(text).columns["when"].kind is kind
    assert read(text, kind={"when": Kind.DATE}).columns["when"].kind is Kind.DATE
