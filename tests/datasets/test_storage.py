import pandas as pd
import pytest

from foldwise.datasets.storage import account_of, content_hash, load_table, save_table

TEXT = "n,x,side,day,note,none\n1,1.50,L,2024-01-31,a b,\n2,,,,,\n"


def test_a_saved_table_comes_back_whole(read, tmp_path):
    table = read("Title\n" + TEXT, kind={"note": "text"})
    save_table(table, tmp_path / "table.parquet")
    loaded = load_table(tmp_path / "table.parquet")
    pd.testing.assert_frame_equal(loaded.frame, table.frame)
    assert (loaded.columns, loaded.notes, loaded.layout) == (
        table.columns,
        table.notes,
        table.layout,
    )
    assert content_hash(loaded) == content_hash(table)


def test_the_same_values_share_a_hash_and_keep_their_own_accounts(read, tmp_path):
    commas, semicolons = read(TEXT), read(TEXT.replace(",", ";"))
    assert content_hash(commas) == content_hash(semicolons)
    save_table(commas, tmp_path / "table.parquet")
    assert load_table(tmp_path / "table.parquet", account_of(semicolons)).layout.sep == ";"


@pytest.mark.parametrize("change", [("side", "hand"), ("1.50", "1.6"), (",L", ",R"), ("31", "30")])
def test_any_change_of_name_or_value_changes_the_hash(change, read):
    assert content_hash(read(TEXT.replace(*change))) != content_hash(read(TEXT))
