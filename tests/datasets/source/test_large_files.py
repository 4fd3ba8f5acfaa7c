import gzip

import pytest

from foldwise.datasets import read, sources
from foldwise.datasets.formats.delimited import reader
from foldwise.datasets.read import read_table
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.source import limits
from foldwise.errors import InputError

ROWS = 30_000
TEXT = "n,half,side\n" + "".join(f"{n},{n / 2},{'LR'[n % 2]}\n" for n in range(ROWS))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 10_000)


def test_the_first_rows_come_before_the_rest_is_read(write):
    events = []
    table = read_table(write(TEXT), on_progress=events.append, on_preview=events.append)
    preview, *shares = events
    assert preview.frame.equals(table.frame.head(len(preview.frame)))
    assert shares == sorted(shares)
    assert (shares[0] < 0.25, shares[-1]) == (True, 1)
    assert table.frame["n"].tolist() == list(range(ROWS))


def test_raising_from_progress_stops_the_reading(write):
    def stop(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_table(write(TEXT), on_progress=stop)


def test_a_sample_is_fair_repeatable_and_in_order(write, said, scripted):
    path = write(TEXT + "Total,1,\n")
    table = read_table(path, ReadOptions(sample=1000))
    numbers = table.frame["n"]
    assert len(numbers) == numbers.nunique() == 1000
    assert numbers.is_monotonic_increasing
    assert numbers.mean() == pytest.approx(ROWS / 2, rel=0.06)
    assert "1,000 of the 30,000 rows" in said(table, "sample")
    assert scripted(table, path).equals(table.frame)


def test_a_sample_larger_than_the_table_is_the_table(read):
    assert len(read("a,b\n1,2\n3,4\n", sample=10).frame) == 2


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_table_past_free_memory_is_refused_but_can_be_sampled(pack, write, monkeypatch):
    monkeypatch.setattr(sources, "free_memory", lambda: 500_000)
    path = write(pack(TEXT.encode()))
    with pytest.raises(InputError, match=r"too large.*--sample"):
        read_table(path)
    assert len(read_table(path, ReadOptions(sample=5)).frame) == 5


def test_a_table_that_outgrows_its_file_is_refused_on_the_way(write, monkeypatch):
    monkeypatch.setattr(read, "free_memory", lambda: 500_000)
    with pytest.raises(InputError, match="--sample"):
        read_table(write(TEXT))


@pytest.mark.parametrize(("limit", "named"), [("MAX_COLUMNS", "3 columns"), ("MAX_BYTES", "limit")])
def test_a_table_past_a_limit_is_refused(limit, named, write, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=named):
        read_table(write(TEXT))


def test_a_long_column_of_keys_is_text_with_its_gaps(write, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 2**21)
    table = read_table(write("key,n\n?,1\n" + "".join(f"K{n},1\n" for n in range(210_000))))
    assert table.columns["key"].kind is Kind.TEXT
    assert table.frame["key"].isna().sum() == 1
    assert table.frame["key"].iloc[-1] == "K209999"
