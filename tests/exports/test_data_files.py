import os
import runpy
import stat

import pandas as pd
import pyarrow.parquet as pq
import pytest

from foldwise.errors import InputError
from foldwise.exports.formats import export, text_of
from foldwise.runs.store.root import Store


def spoil(path):
    """Change one age, and leave the file's size and time as they were."""
    before, table = path.stat(), pd.read_csv(path, dtype=str)
    table.loc[0, "age"] = "99"
    table.to_csv(path, index=False)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_a_changed_file_gives_way_to_a_copy(train, reproduces, tmp_path):
    run = train(target="left")
    spoil(tmp_path / "shop.csv")
    with pytest.warns(UserWarning, match="has changed since the run.*160 rows"):
        assert reproduces(run)["data_file"] == str(tmp_path / "exported.data.parquet")
    with pytest.raises(InputError, match="has changed since the run"):
        text_of(Store().find(run.id), "script")


def test_a_file_saved_again_with_the_same_values_is_still_read(train, reproduces, tmp_path):
    run, path = train(target="left"), tmp_path / "shop.csv"
    pd.read_csv(path).assign(new=1).to_csv(path, sep=";", index=False, lineterminator="\r\n")
    assert reproduces(run)["data_file"] == str(path)


def test_a_script_stops_if_its_file_changes_after_the_export(train, tmp_path):
    script = train(target="left").export("script", tmp_path / "run.py")
    spoil(tmp_path / "shop.csv")
    with pytest.raises(RuntimeError, match=r"shop\.csv has changed"):
        runpy.run_path(str(script))


def test_a_copy_is_private_and_holds_only_what_the_run_uses(train, make_shop, tmp_path):
    table = make_shop().assign(name=[f"Secret {row}" for row in range(160)])
    table.loc[table.share == 0, "colour"] = "secret"
    run = train(table, target="price", where="share>0", features=["age", "colour"])
    (tmp_path / "shop.csv").unlink()
    [note] = export(Store().find(run.id), "script", tmp_path / "run.py")
    copy = tmp_path / "run.data.parquet"
    used = table[table.share > 0].dropna(subset="price")
    assert pq.read_table(copy).column_names == ["age", "colour", "price"]
    assert pd.read_parquet(copy).age.tolist() == used.age.tolist()
    assert "secret" not in pd.read_parquet(copy).colour.cat.categories
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert f"{len(used)} rows" in note
    assert "age, colour and price" in note


CHOICES = {
    "filters": {"target": "left", "where": "shop!=s3", "weight": "share"},
    "trimmed": {"target": "price", "where": "price<300", "fit_where": "share>0"},
    "duplicates": {"target": "left", "drop_duplicates": True, "features": ["member", "colour"]},
    "copies": {"target": "left", "where": "share>0"},
    "groups and time": {"target": "price", "group": "shop", "time": "day"},
    "test file": {"target": "grade", "where": "share>0", "task": "multiclass"},
}


@pytest.mark.parametrize("case", CHOICES)
def test_a_copy_gives_the_runs_scores(train, reproduces, make_shop, tmp_path, case):
    table, options = make_shop(), dict(CHOICES[case])
    if case in ("duplicates", "copies"):
        table = pd.concat([table, table[:120]]).sample(frac=1, random_state=0)
    if case == "test file":
        make_shop(60, seed=1).to_csv(tmp_path / "later.csv", index=False)
        options["test_file"] = tmp_path / "later.csv"
    run = train(table, **options)
    (tmp_path / "shop.csv").unlink()
    found = reproduces(run)
    assert ("group_of" in found) == (case == "copies")
    assert "old" not in pq.read_table(found["data_file"]).column_names
