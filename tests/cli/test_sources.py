"""Databases and other programs' files, from training to predictions and exported scripts."""

import os
import re
import runpy
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import foldwise
from foldwise.datasets import location
from foldwise.demo_guard import CONFINED
from foldwise.engine.options import make_spec, read_spec_file
from foldwise.errors import InputError

SECRET = "s3cr@t/#?:word"
RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame({"shop": RANDOM.integers(0, 6, 80), "x": RANDOM.normal(size=80).round(3)})
SALES["y"] = (SALES["x"] + SALES["shop"] + RANDOM.normal(size=80)).round(3)
TABLES = {
    "sales": SALES[:60],
    "later": SALES[60:],
    "shops": pd.DataFrame({"shop": range(6), "x": [0.5, 1.5, 2.5, 2.75, 4.5, 5.5]}),
}
TRAIN = ("--target", "y", "--model", "ridge", "--shuffle")


def fill(database):
    for name, frame in TABLES.items():
        kinds = ", ".join(f"{own} {'integer' if own == 'shop' else 'float8'}" for own in frame)
        rows = ", ".join(map(str, frame.itertuples(index=False, name=None)))
        database.execute(f"create table {name} ({kinds})")
        database.execute(f"insert into {name} values {rows}")
    database.commit()


def scores(run):
    return run["cv"]["metrics"]


def scripted_score(shell, capsys):
    shell.run("export", "last", "--as", "script", "-o", "run.py")
    assert not list(Path().glob("*.parquet"))
    capsys.readouterr()
    runpy.run_path("run.py")
    return [float(number) for number in re.findall(r"-?\d+\.\d+", capsys.readouterr().out)]


def check_whole_job(shell, capsys, database):
    """Train with a joined table and a test table, predict, and run the script, as from CSV."""
    for name, frame in TABLES.items():
        frame.to_csv(f"{name}.csv", index=False)
    wanted = shell.train(
        "sales.csv", "--join", "shops.csv:shop", "--test-file", "later.csv", *TRAIN
    )
    predictions = shell.run("predict", "last", "later.csv").stdout
    options = ("--table", "sales", "--join", "shops:shop", "--test-file", f"{database}#later")
    run = shell.train(database, *options, *TRAIN)
    assert scores(run) == scores(wanted)
    assert shell.run("predict", "last", database, "--table", "later").stdout == predictions
    assert pytest.approx(scores(run)["rmse"], abs=1e-3) in scripted_score(shell, capsys)


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_database_file_serves_a_whole_job(connect, shell, capsys):
    with closing(connect("shop.db")) as database:
        fill(database)
    check_whole_job(shell, capsys, "shop.db")
    shell.train("shop.db#sales", *TRAIN)
    words = ("predict", "last", "later.csv", "-o", "shop.db", "--force")
    before = Path("shop.db").read_bytes()
    shell.refusal(*words)
    assert "is an input" in shell.refusal("export", "last", "--as", "script", *words[3:])
    assert Path("shop.db").read_bytes() == before


def test_a_spec_finds_its_databases_tables_from_another_folder(shell):
    Path("work").mkdir()
    with closing(sqlite3.connect("work/shop.db")) as database:
        fill(database)
    Path("work/a.toml").write_text('file = "shop.db#sales"\nappend = ["later"]\n')
    assert shell.json("describe", "--spec", "work/a.toml")["rows"] == 80


def test_a_script_reads_value_labels(shell, capsys):
    labels = {"shop": dict(enumerate("ABCDEF"))}
    pyreadstat.write_sav(SALES, "sales.sav", variable_value_labels=labels)
    run = shell.train("sales.sav", *TRAIN)
    assert pytest.approx(scores(run)["rmse"], abs=1e-3) in scripted_score(shell, capsys)


def test_arff_weights_are_no_feature_but_can_weight(shell):
    rows = "".join(f"{x},{y},{{{shop + 1}}}\n" for shop, x, y in SALES.to_numpy())
    Path("a.arff").write_text(f"@relation a\n@attribute x real\n@attribute y real\n@data\n{rows}")
    SALES.assign(shop=SALES["shop"] + 1).to_csv("a.csv", index=False)
    assert "row-weights" in [alert["code"] for alert in shell.json("describe", "a.arff")["alerts"]]
    plain = shell.train("a.arff", *TRAIN)
    assert scores(plain) == scores(shell.train("a.csv", "--drop", "shop", *TRAIN))
    weighted = shell.train("a.arff", "--weight", "instance_weight", *TRAIN)
    assert scores(weighted) == scores(shell.train("a.csv", "--weight", "shop", *TRAIN))


def test_python_takes_polars_and_arrow_tables(shell):
    own = {name: pl.from_pandas(frame) for name, frame in TABLES.items()}
    runs = [
        foldwise.train(
            tables["sales"],
            test_file=tables["later"],
            join=(tables["shops"], "shop"),
            target="y",
            model="ridge",
        )
        for tables in (TABLES, own)
    ]
    assert scores(runs[0].to_dict()) == scores(runs[1].to_dict())
    wanted = runs[0].predict(TABLES["later"])["prediction"].tolist()
    assert runs[1].predict(own["later"].to_arrow())["prediction"].tolist() == wanted


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (f"postgresql://ann:{SECRET}@host:1/db#t", "postgresql://ann@host:1/db#t"),
        ("postgres://host/db?password=a&user=b#t", "postgres://host/db?user=b#t"),
        ("--test-file=postgresql://host/db?password=a", "--test-file=postgresql://host/db"),
        ("postgresql://host:1/db?user=a@b", "postgresql://host:1/db?user=a@b"),
        ("postgresql://ann@host:1/db", "postgresql://ann@host:1/db"),
    ],
)
def test_a_password_is_taken_out_of_a_url(given, kept):
    assert location.without_password(given) == kept


@pytest.mark.parametrize("server", ["elsewhere.invalid/db", "localhost/db?host=elsewhere.invalid"])
def test_a_spec_cannot_have_the_password_sent_elsewhere(server, tmp_path, monkeypatch):
    (spec := tmp_path / "a.toml").write_text(f'test_file = "postgresql://{server}"')
    monkeypatch.delenv("PGHOST", raising=False)
    monkeypatch.setenv("PGPASSWORD", SECRET)
    with pytest.raises(InputError, match="would send your PGPASSWORD"):
        read_spec_file(spec)
    monkeypatch.delenv("PGPASSWORD")
    assert read_spec_file(spec).test_file == f"postgresql://{server}"


def test_a_join_with_no_key_does_not_take_the_password_for_one():
    spec = make_spec({"join": ["postgresql://ann:s3cret@localhost/db#shops"]})
    assert "s3cret" not in repr(spec)
    assert spec.recipe.files == ("postgresql://ann@localhost/db#shops",)


@pytest.fixture(scope="module")
def server():
    """The address of a PostgreSQL server on loopback, which asks for a password."""
    psycopg = pytest.importorskip("psycopg")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not found[0]:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *words):
            command = [Path(found[0]).with_name(program), "-D", "data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(SECRET)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "ann", "-A", "scram-sha-256", "--pwfile=password", "-E", "utf8", "-N")
        settings = f"-p {port} -h 127.0.0.1 -k '' -F"
        run("pg_ctl", "-w", "-l", "log", "-o", settings, "start")
        try:
            address = f"127.0.0.1:{port}/postgres"
            with psycopg.connect(f"postgresql://ann@{address}", password=SECRET) as database:
                fill(database)
            yield address
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture
def url(server, monkeypatch, tmp_path):
    monkeypatch.setattr(location, "_passwords", {})
    monkeypatch.delenv("PGPASSWORD", raising=False)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "none"))
    return f"postgresql://ann:{SECRET}@{server}"


@pytest.mark.sweep
def test_postgres_serves_a_whole_job_and_its_password_is_kept_nowhere(
    url, shell, capsys, home, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", SECRET)
        check_whole_job(shell, capsys, url)
    shown = [shell.run("train", f"{url}#sales", *TRAIN).output, shell.run("runs").output]
    shown += [shell.run("show", "last", "--json").output, shell.refusal("runs", url)]
    shown += [shell.refusal("describe", url), shell.refusal("describe", f"{url}x#sales")]
    location._passwords.clear()
    for kind in ("script", "notebook", "report", "spec"):
        shown.append(shell.run("export", "last", "--as", kind, "-o", f"{kind}.out").output)
    files = [path for folder in (home, Path()) for path in folder.rglob("*") if path.is_file()]
    assert not any(
        b"s3cr" in text for text in [*map(str.encode, shown), *map(Path.read_bytes, files)]
    )

    assert "PGPASSWORD" in shell.refusal("train", "--spec", "spec.out")
    monkeypatch.setenv("PGPASSWORD", SECRET)
    shell.run("train", "--spec", "spec.out")
    runpy.run_path("script.out")
    Path("script.out").write_text(Path("script.out").read_text().replace('"sales"', '"later"'))
    with pytest.raises(RuntimeError, match="rows have changed"):
        runpy.run_path("script.out")


@pytest.mark.sweep
@pytest.mark.parametrize(
    "query",
    [
        "delete from sales",
        "select 1; commit; delete from sales",
        "with gone as (delete from sales returning x) select * from gone",
        "select * from sales for update",
        "select * into copied from sales",
    ],
)
def test_a_postgres_query_writes_nothing(query, url, shell):
    assert "The query on" in shell.refusal("describe", url, "--query", query)
    assert shell.json("describe", f"{url}#public.sales")["rows"] == 60


@pytest.mark.sweep
def test_postgres_types_and_samples(url):
    from foldwise.datasets.read import read_table
    from foldwise.datasets.reading import ReadOptions

    query = """select n, 1.234::numeric d, n > 1 b, timestamptz '2024-01-01 12:00+02' z,
        n * interval '90 min' i, '5% off' t, array[n] a, null::int e
        from generate_series(1, 500) n"""
    table = read_table(url, ReadOptions(query=query))
    wanted = [1, 1.234, "False", pd.Timestamp("2024-01-01 10:00"), 5400, "5% off", "{1}"]
    assert table.frame.iloc[0].tolist()[:-1] == wanted
    assert len(read_table(url, ReadOptions(query=query, sample=20)).frame) == 20


@pytest.mark.sweep
def test_a_wrong_password_is_not_shown_and_a_demo_does_not_connect(url, shell, monkeypatch):
    said = shell.refusal("describe", url.replace("word", "wrong"))
    assert "password authentication failed" in said
    assert "s3cr" not in said
    monkeypatch.setenv(CONFINED, "1")
    assert "A demo cannot connect" in shell.run("describe", f"{url}#sales", code=1).stderr
