"""SQLite and DuckDB files give the table that a CSV file gives, and are never changed."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pytest

from foldwise.datasets import read as reading
from foldwise.datasets.location import beside
from foldwise.datasets.read import read_like, read_table
from foldwise.datasets.reading import ReadOptions, TableChoiceError
from foldwise.errors import InputError

ROWS = [
    (n, None if n == 3 else n + 0.125, ["Oslo", "Århus", "NA"][n % 3], f"2024-01-{n % 28 + 1:02}")
    for n in range(250)
]
CSV = "n,size,town,day\n" + "".join(f"{n},{x or ''},{town},{day}\n" for n, x, town, day in ROWS)


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def made(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("made") / f"it's #1.{request.param}"
    connect = sqlite3.connect if request.param == "sqlite" else duckdb.connect
    values = ", ".join(map(str, ROWS)).replace("None", "null")
    with closing(connect(str(path))) as database:
        database.execute("create table shops (n integer, size real, town text, day date)")
        database.execute(f"insert into shops values {values}")
        database.execute('create view "odd ""one""" as select n from shops where n < 5')
        database.commit()
    return path


@pytest.fixture
def file(made, tmp_path):
    (tmp_path / "own").mkdir()
    return type(made)(shutil.copy(made, tmp_path / "own"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("sample", [None, 40])
def test_a_table_reads_as_its_csv_does(file, sample, read, cells, scripted):
    before, wanted = contents(file.parent), read(CSV, sample=sample)
    table = read_table(file, ReadOptions(table="SHOPS", sample=sample))
    assert cells(table) == cells(wanted) == cells(scripted(table, file))
    assert table.frame.dtypes.tolist() == wanted.frame.dtypes.tolist()
    assert contents(file.parent) == before


def test_a_table_is_named_after_the_file_or_beside_it(file, write):
    assert len(read_table(f'{file}#odd "one"').frame) == 5
    assert beside(f"{file}#other", "shops") == f"{file}#shops"
    assert beside(str(write(CSV)), "shops") == "shops"
    assert len(read_table(f"{write(gzip.compress(file.read_bytes()), 'a.gz')}#shops").frame) == 250


@pytest.mark.parametrize("table", [None, "shop"])
def test_the_error_offers_the_tables(file, table):
    with pytest.raises(TableChoiceError, match="shops") as caught:
        read_table(file, ReadOptions(table=table))
    assert caught.value.tables == ('odd "one"', "shops")


def test_a_query_gives_the_rows(file, cells, scripted):
    query = "with few as (select * from shops where n < 3) select n * 2 as twice from few;"
    table = read_table(file, ReadOptions(query=query))
    assert cells(table) == cells(scripted(table, file)) == {"twice": [0, 2, 4]}


@pytest.mark.parametrize(
    "query",
    [
        "delete from shops",
        "delete from shops returning n",
        "select 1; drop table shops",
        "create temp table t as select 1",
        "attach '{folder}/new.db' as new",
        "vacuum into '{folder}/new.db'",
        "copy shops to '{folder}/new.csv'",
        "pragma journal_mode = wal",
        "set enable_external_access = true",
        "select * from read_csv('{folder}/other.csv')",
        "select * from '{folder}/other.csv'",
        "select * from glob('{folder}/*')",
        "select load_extension('{folder}/other.csv')",
        "select * from nowhere",
        "-- nothing",
    ],
)
def test_a_query_writes_nothing_and_reaches_no_other_file(file, query):
    (file.parent / "other.csv").write_text("a\n1\n")
    before = contents(file.parent)
    with pytest.raises(InputError, match=r"The query on .* failed"):
        read_table(file, ReadOptions(query=query.format(folder=file.parent)))
    assert contents(file.parent) == before


def test_an_endless_query_stops_at_the_memory_limit(file, monkeypatch):
    monkeypatch.setattr(reading, "free_memory", lambda: 100_000)
    query = "select a.n, b.town from shops a, shops b, shops c, shops d, shops e"
    with pytest.raises(InputError, match="--sample"):
        read_table(file, ReadOptions(query=query))


def test_new_rows_may_be_in_another_table_or_format(file, write, cells):
    options = ReadOptions(query="select n from shops")
    first = read_table(file, options)
    assert len(read_table(write(CSV), options, like=first).frame) == 250
    [chunk] = read_like(f'{file}#odd "one"', first.columns, options)
    assert cells(chunk.frame) == {"n": [0, 1, 2, 3, 4]}


@pytest.mark.parametrize("options", [{"table": "a"}, {"query": "select 1"}])
def test_other_files_have_no_tables(options, read):
    with pytest.raises(InputError, match="not a database"):
        read(CSV, **options)


def test_a_file_cut_short_is_refused(file, write):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(write(file.read_bytes()[:5000]), ReadOptions(table="shops"))


def test_sqlite_may_mix_types_in_a_column(tmp_path, cells, scripted):
    with closing(sqlite3.connect(path := tmp_path / "a.db")) as database:
        database.execute("create table t (x, price)")
        rows = [(1.234, "1,5"), ("", "2,5"), (2.0, "3,5"), ("NA", "4,5"), (7, None)]
        database.executemany("insert into t values (?, ?)", rows)
        database.commit()
    table = read_table(path)
    assert cells(table)["x"] == cells(scripted(table, path))["x"] == [1.234, None, 2, None, 7]
    assert (
        len(read_table(path, ReadOptions(query="select value from json_each('[1,2]')")).frame) == 2
    )


def test_sqlite_with_a_log_gives_its_latest_rows_and_gains_no_file(tmp_path):
    live, copied = tmp_path / "live", tmp_path / "copied"
    live.mkdir()
    with closing(sqlite3.connect(live / "a.db")) as database:
        database.executescript(
            "pragma journal_mode = wal; create table t (x); insert into t values (1), (2)"
        )
        shutil.copytree(live, tmp_path / "crashed")
        shutil.copytree(live, copied, ignore=shutil.ignore_patterns("*-shm"))
    for folder in (live, copied, tmp_path / "crashed"):
        before = contents(folder)
        assert read_table(folder / "a.db").frame["x"].tolist() == [1, 2]
        assert contents(folder) == before


def test_duckdb_types(tmp_path, cells, scripted):
    with duckdb.connect(path := tmp_path / "a.duckdb") as database:
        database.execute(
            """create table t as select 1.25::decimal(4, 2) d, interval 90 minute i, true b, [1] l,
            time '21:30' c, timestamptz '2024-01-01 12:00+02' z, 'x'::enum('x', 'y') e,
            0.1::float f"""
        )
    table = read_table(path)
    found = cells(table)
    assert found == cells(scripted(table, path))
    assert [found[name][0] for name in "dibcef"] == [1.25, 5400, "True", 21.5, "x", 0.1]
    assert found["z"][0].hour == 10
