"""The sparse format of libsvm and SVMlight: a label, then `index:value` for what is not 0."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from foldwise.datasets.formats.text import open_text
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, as_cells, batch_rows
from foldwise.datasets.source.limits import check_width, limited_lines
from foldwise.datasets.table import Layout, Note
from foldwise.errors import InputError
from foldwise.text.wording import quoted

Row = tuple[str, dict[str, float]]


def read_libsvm(request: ReadRequest, encoding: str) -> RawTable:
    """Stream a libsvm file, as `label` and a column such as `feature_3` for each index."""
    origin = request.origin

    def rows() -> Iterator[Row]:
        with open_text(origin, encoding) as text:
            for number, line in enumerate(limited_lines(text, origin.name), start=1):
                if fields := line.partition("#")[0].split():
                    yield fields[0], _values(fields[1:], f"Line {number} of {origin.name}")

    # New rows leave out a column in which they are all 0.
    names = {name for name in request.known if re.fullmatch(r"feature_\d+", name)}
    for _, values in rows():
        names.update(values)
        check_width(origin.name, len(names))
    header = sorted(names, key=lambda name: (len(name), name))
    positions = {name: position for position, name in enumerate(header)}

    def batches() -> Iterator[RawBatch]:
        stream = rows()
        while some := list(islice(stream, batch_rows(len(header) // 10))):
            dense = np.zeros((len(header), len(some)))
            for row, (_, values) in enumerate(some):
                dense[[positions[name] for name in values], row] = list(values.values())
            labels = pa.array([label for label, _ in some])
            yield RawBatch(as_cells([labels, *map(pa.array, dense)]), origin.done())

    return RawTable(
        name=origin.name,
        header=["label", *header],
        batches=batches(),
        layout=Layout(format="libsvm", encoding=encoding),
        notes=[Note("Read as libsvm: a label, then features that are 0 where left out.")],
    )


def _values(fields: list[str], where: str) -> dict[str, float]:
    values = {}
    for field in fields:
        index, _, value = field.partition(":")
        try:
            values["qid" if index == "qid" else f"feature_{int(index)}"] = float(value)
        except ValueError:
            raise InputError(
                f"{where} has {quoted(field)} where libsvm has index:value. Correct that line.",
                "file",
            ) from None
    return values
