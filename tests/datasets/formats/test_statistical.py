"""Stata, SPSS, SAS and R files, and Polars and Arrow tables, read as their CSV files do."""

import datetime
import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import rdata

from foldwise.datasets.formats import statistical
from foldwise.datasets.read import read_like, read_table
from foldwise.datasets.reading import Kind, ReadOptions, TableChoiceError
from foldwise.errors import InputError

FRAME = pd.DataFrame(
    {
        "n": np.arange(30.0),
        "size": [np.nan, *np.arange(29) + 0.125],
        "town": ["Oslo", "Bergen", ""] * 10,
        "day": [datetime.date(2024, 1, n + 1) for n in range(30)],
    }
)
CSV = FRAME.astype({"n": int}).to_csv(index=False)


@pytest.mark.parametrize("format", ["dta", "sav", "xport"])
@pytest.mark.parametrize("packed", [False, True])
def test_a_file_reads_as_its_csv_does(format, packed, tmp_path, read, cells, scripted, monkeypatch):
    monkeypatch.setattr(statistical, "_BATCH_CELLS", 40)
    getattr(pyreadstat, f"write_{format}")(FRAME, path := tmp_path / "a")
    if packed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    table, wanted = read_table(path), read(CSV)
    assert cells(table) == cells(wanted) == cells(scripted(table, path))
    assert table.frame.dtypes.tolist() == wanted.frame.dtypes.tolist()
    assert cells(read_table(path, ReadOptions(sample=7))) == cells(read(CSV, sample=7))


def survey(path, format, sex, mood):
    labels = {"sex": {1: "male", 2: "female"}, "mood": {1: "low", 5: "high"}}
    missing = 9 if format == "sav" else "a"
    frame = pd.DataFrame({"sex": [*sex, missing], "mood": [*mood, missing]})
    setting = "missing_ranges" if format == "sav" else "missing_user_values"
    declared = {setting: {name: [missing] for name in frame}}
    getattr(pyreadstat, f"write_{format}")(frame, path, variable_value_labels=labels, **declared)
    return path


@pytest.mark.parametrize("format", ["dta", "sav"])
def test_codes_become_labels_but_a_scale_stays_numeric(format, tmp_path, cells, scripted):
    path = survey(tmp_path / "a", format, [1, 2, 2, 1, 1], [1, 2, 3, 4, 5])
    table = read_table(path)
    sex = ["male", "female", "female", "male", "male", None]
    assert cells(table) == {"sex": sex, "mood": [1, 2, 3, 4, 5, None]}
    assert cells(scripted(table, path)) == cells(table)
    codes = read_table(path, ReadOptions(kind={"sex": Kind.NUMERIC}))
    assert cells(codes)["sex"] == cells(scripted(codes, path))["sex"] == [1, 2, 2, 1, 1, None]
    # By themselves, these rows would be read the other way round.
    [chunk] = read_like(survey(tmp_path / "b", format, [1, 3], [1, 5]), table.columns)
    assert cells(chunk.frame) == {"sex": ["male", "3", None], "mood": [1, 5, None]}


def test_statas_short_floats_are_read_as_printed(tmp_path):
    pd.DataFrame({"x": np.float32([0.1, 2.7])}).to_stata(path := tmp_path / "a", write_index=False)
    assert read_table(path).frame["x"].tolist() == [0.1, 2.7]


@pytest.mark.parametrize("format", ["dta", "sav"])
def test_a_file_cut_short_is_refused(format, tmp_path, read):
    getattr(pyreadstat, f"write_{format}")(FRAME, path := tmp_path / "a")
    with pytest.raises(InputError, match="damaged"):
        read(path.read_bytes()[:-200])


def test_r_files_hold_one_data_frame_or_several(tmp_path, read, cells, scripted):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], "Int32"),
            "x": [0.5, np.nan, 2],
            "grade": pd.Categorical(["1", None, "2"]),
            "town": pd.Series(["Århus", None, "Oslo"], dtype=object),
            "open": pd.array([True, None, False], "boolean"),
        }
    )
    wanted = cells(read(frame.to_csv(index=False), kind={"grade": Kind.CATEGORY}, skip_footer=0))
    wanted = {name: [first, None, last] for name, (first, last) in wanted.items()}
    frame.columns = frame.columns.astype(object)
    rdata.write_rds(one := tmp_path / "a.rds", frame)
    rdata.write_rda(two := tmp_path / "b.RData", {"a": frame.head(1), "b": frame, "n": 1})
    for path, table in ((one, read_table(one)), (two, read_table(f"{two}#b"))):
        assert cells(table) == wanted == cells(scripted(table, path))
    with pytest.raises(TableChoiceError, match="2 tables: a and b"):
        read_table(two)
    with pytest.raises(InputError, match="damaged"):
        read(gzip.decompress(one.read_bytes())[:-40])
    rdata.write_rds(one, np.arange(3))
    with pytest.raises(InputError, match="no data frame"):
        read_table(one)


def r_vector(values, **attributes):
    """Return a vector in R's text serialisation, in which rdata's writer can set no class."""
    kind = {str: 16, float: 14}.get(type(values[0]), 19)
    spell = {16: lambda text: f"262153\n{len(text)}\n{text}\n", 14: "{}\n".format, 19: bytes.decode}
    flags = kind + 512 * bool(attributes) + 256 * ("class" in attributes)
    text = f"{flags}\n{len(values)}\n" + "".join(map(spell[kind], values))
    for name, value in attributes.items():
        text += f"1026\n1\n{spell[16](name)}{value.decode()}"
    return (text + "254\n" * bool(attributes)).encode()


def test_r_dates_labels_and_row_names(read, write, cells, scripted):
    def of_class(values, *names, **attributes):
        return r_vector(values, **{"class": r_vector(names)}, **attributes)

    labels = r_vector([1.0, 2.0], names=r_vector(["male", "female"]))
    columns = {
        "day": of_class([19723.0, 19724.0, 19725.0], "Date"),
        "at": of_class([0.0, 60.0, 3600.0], "POSIXct", "POSIXt"),
        "took": of_class([1.0, 2.0, 0.5], "difftime", units=r_vector(["mins"])),
        "sex": of_class(
            [2.0, 1.0, 9.0],
            *("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double"),
            labels=labels,
            na_values=r_vector([9.0]),
        ),
    }
    names = {"names": r_vector(list(columns)), "row.names": r_vector(["Ann", "Bo", "Cy"])}
    frame = of_class(list(columns.values()), "tbl_df", "tbl", "data.frame", **names)
    table = read(content := b"A\n2\n262658\n131840\n" + frame)
    wanted = (
        ",day,at,took,sex\nAnn,2024-01-01,1970-01-01 00:00,60,female\n"
        "Bo,2024-01-02,1970-01-01 00:01,120,male\nCy,2024-01-03,1970-01-01 01:00,30,\n"
    )
    assert cells(table) == cells(read(wanted))
    with pytest.warns(UserWarning, match="Missing constructor"):
        assert cells(scripted(table, write(content))) == cells(table)


@pytest.mark.parametrize("convert", [lambda own: own, pl.DataFrame.to_arrow])
def test_polars_and_arrow_tables_read_as_their_csv_does(convert, read, cells):
    frame = pl.read_csv(io.StringIO(CSV), try_parse_dates=True).with_columns(
        kind=pl.col("town").cast(pl.Categorical), big=pl.col("n") > 9
    )
    table, wanted = (
        read_table(convert(frame)),
        read(frame.write_csv().replace("false", "False").replace("true", "True")),
    )
    assert cells(table) == cells(wanted)
    assert table.frame.dtypes.tolist() == wanted.frame.dtypes.tolist()


@pytest.mark.parametrize("given", [pl.LazyFrame({"a": [1]}), pa.chunked_array([[1]]), [1]])
def test_what_is_no_table_is_refused(given):
    with pytest.raises(InputError, match="Polars or Arrow table, not"):
        read_table(given)
