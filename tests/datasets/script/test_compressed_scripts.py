"""An exported script unpacks the formats that pandas does not unpack itself."""

import bz2
import gzip
import io
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from foldwise.datasets.read import read_table

FRAME = pd.DataFrame({"town": ["Köln", "Oslo", "Bern"], "rent": [1.5, 2.5, 4.0]})


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.mkdir("data")
        archive.writestr("__MACOSX/data/._table", "hidden")
        archive.writestr("data/table", content)
    return packed.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd, zipped])
@pytest.mark.parametrize(
    "content",
    [FRAME.to_json(orient="records", force_ascii=False).encode(), FRAME.to_parquet()],
    ids=["json", "parquet"],
)
def test_a_script_reads_a_compressed_file(pack, content, write, cells, scripted):
    path = write(pack(content), "download")
    assert cells(scripted(read_table(path), path)) == cells(FRAME)
