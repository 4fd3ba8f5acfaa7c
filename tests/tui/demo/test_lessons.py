"""The shipped demos, played as snapshot tests. After changing a screen, run:

pytest tests/tui/demo/test_lessons.py -m "" --snapshot-update
"""

from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from foldwise.tui.demo.lesson_file import DEMOS, find_demo
from foldwise.tui.demo.play import frames

ROOT = Path(__file__).parents[3]
SIZES = {"80x24": (80, 24), "120x40": (120, 40)}
QUICK = ("tour", "80x24")
PICTURES = {
    ("tour", "120x40", "05-results"): "results.svg",
    ("cleaning", "80x24", "05-target"): "explore.svg",
    ("imbalance", "80x24", "04-f1"): "threshold.svg",
}


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.mark.parametrize(
    ("name", "size"),
    [
        pytest.param(name, size, marks=() if (name, size) == QUICK else pytest.mark.sweep)
        for name in DEMOS
        for size in SIZES
    ],
)
@pytest.mark.timeout(1200)  # Seconds of work, but many minutes on a starved machine.
def test_frames(name, size, snapshot, request):
    played = frames(find_demo(name), SIZES[size])
    text = "".join(f"{frame.name}\n{frame.text()}\n" for frame in played)
    assert text == snapshot.use_extension(TextFile)
    by_name = {frame.name: frame for frame in played}
    for (*source, frame), file in PICTURES.items():
        if source == [name, size]:
            picture, svg = ROOT / "docs" / "images" / file, by_name[frame].svg().encode()
            if request.config.option.update_snapshots:
                picture.write_bytes(svg)
            assert picture.read_bytes() == svg, f"{file} is stale. Use --snapshot-update."


def test_every_demo_file_is_listed_and_every_picture_comes_from_one():
    assert {path.stem for path in (ROOT / "tui/demo/lessons").glob("*.toml")} == set(DEMOS)
    assert {path.name for path in (ROOT / "docs" / "images").iterdir()} == set(PICTURES.values())


@pytest.mark.parametrize("name", DEMOS)
def test_every_caption_names_what_it_relies_on(name):
    assert all(step.shows for step in find_demo(name).step if step.caption)
