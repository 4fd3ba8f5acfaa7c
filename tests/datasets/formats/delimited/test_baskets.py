import gzip

import numpy as np
import pandas as pd
import pytest

from foldwise.codegen.source import Source
from foldwise.datasets.read import read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.script.loading import reading_code
from foldwise.errors import InputError

RANDOM = np.random.default_rng(0)
NAMES = [f"{kind} {food}" for kind in ("fresh", "dried", "crème") for food in "abcdefghijkl"]
BASKETS = [list(RANDOM.choice(NAMES, size, replace=False)) for size in RANDOM.geometric(0.3, 500)]
BASKETS = [NAMES[:1], *BASKETS, NAMES]
TEXTBOOK = "bread,milk\nbread,nappies,beer,eggs\nmilk,nappies,beer,cola\nbread,milk,nappies,beer\n"


def lines(sep=",", baskets=BASKETS, width=0):
    return "".join(sep.join(own + [""] * (width - len(own))) + "\n" for own in baskets)


SAVED = {
    "plain": lines().encode(),
    "windows": lines().replace("\n", "\r\n").encode("utf-8-sig"),
    "semicolons": lines(";").encode("cp1252"),
    "tabs": lines("\t").encode("utf-16"),
    "padded": lines(width=len(NAMES)).encode(),
    "spaces and blank lines": lines(", ").replace("\n", " \n\n").encode(),
    "quoted cells": lines(baskets=[[f'"{item}"' for item in own] for own in BASKETS]).encode(),
    "quoted lines": "".join(f'"{line}"\n' for line in lines().splitlines()).encode(),
    "heading": f"Items\n{lines()}".encode(),
    "packed": gzip.compress(lines().encode()),
}


def read(tmp_path, content, **options):
    path = tmp_path / "baskets.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(path, ReadOptions(**options))
    if table.layout.format == "baskets":
        code, names = reading_code(source := Source(), table, repr(str(path))), {}
        exec(f"{source.imports()}\n{code}", names)
        assert names["data"]["items"].tolist() == table.frame["items"].tolist()
    return table


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_basket_is_read_whole_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content).frame["items"].tolist() == list(map(", ".join, BASKETS))


def test_a_few_baskets_and_numbered_items_are_baskets_too(tmp_path):
    assert read(tmp_path, TEXTBOOK).frame["items"][0] == "bread, milk"
    numbered = [[str(NAMES.index(item)) for item in own] for own in BASKETS]
    found = read(tmp_path, lines(" ", numbered)).frame["items"]
    assert found.tolist() == list(map(", ".join, numbered))


def test_baskets_of_only_two_sizes_are_baskets(tmp_path):
    baskets = [own for own in BASKETS if len(own) in (3, 4)]
    assert read(tmp_path, lines(baskets=baskets)).frame["items"].tolist() == [
        *map(", ".join, baskets)
    ]


def test_an_item_keeps_its_own_comma(tmp_path):
    table = read(tmp_path, TEXTBOOK + '"salt, fine",milk,12" pizza\n')
    assert table.frame["items"].iloc[-1] == '"salt, fine", milk, 12" pizza'


def test_reading_options_apply(tmp_path):
    table = read(tmp_path, f"Shop\nMay\n{lines()}The end\n", skip_rows=2, skip_footer=1, sample=50)
    assert (len(table.frame), table.layout.sampled_from) == (50, len(BASKETS))
    assert len(read(tmp_path, "a,b\nc,d\n", basket_lines=True).frame) == 2
    with pytest.raises(InputError, match="too many"):
        read(tmp_path, lines(), basket_lines=False)


def test_a_later_file_is_read_as_baskets_however_short(tmp_path):
    first = read(tmp_path, TEXTBOOK)
    (tmp_path / "more.csv").write_text("tea,milk\n")
    assert read_table(tmp_path / "more.csv", like=first).frame["items"].tolist() == ["tea, milk"]


TABLES = {
    "ranked choices": "a,b,c,d\n" + lines(baskets=[own[:4] for own in BASKETS]),
    "with a title": "Votes\n\na,b,c,d\n" + lines(baskets=[own[:4] for own in BASKETS], width=4),
    "answers": lines(baskets=[["yes", "no", "yes", "no"][: 1 + n % 4] for n in range(80)], width=4),
    "visits": lines(
        baskets=[[f"{n % 7 + k}.5" for k in range(n % 6 + 1)] for n in range(80)], width=6
    ),
    "genres": "genres\n" + pd.Series(map(",".join, BASKETS)).to_csv(header=False, index=False),
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_a_table_with_short_rows_reads_as_it_would_without_the_guess(tmp_path, content):
    guessed, told = read(tmp_path, content), read(tmp_path, content, basket_lines=False)
    pd.testing.assert_frame_equal(guessed.frame, told.frame)


def test_groceries_is_read_whole(data):
    cells = read_table(data / "groceries.csv").frame["items"]
    items = [item for cell in cells for item in cell.split(", ")]
    assert (len(cells), len(items), len(set(items))) == (9835, 43367, 169)
