import pytest

from foldwise.datasets.reading import ReadOptions
from foldwise.recipe.read import read_shaped
from foldwise.recipe.replay import Replay
from foldwise.recipe.spec import Recipe


@pytest.mark.parametrize("header", ["a,b", "x,a", "column_1,column_2"])
def test_a_column_named_and_renamed_is_found_under_each_of_its_names(tmp_path, header):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("1,10\n2,20\n3,30\n")
    new.write_text(",".join(reversed(header.split(","))) + "\n40,4\n50,5\n")
    recipe = Recipe(names=("a", "b"), rename={"a": "x", "b": "a"})
    table = read_shaped(old, ReadOptions(), recipe)
    [chunk] = Replay(table, ["x", "a"]).read(new)
    assert chunk.frame.to_dict("list") == {"x": [4, 5], "a": [40, 50]}
    test = read_shaped(new, ReadOptions(), recipe, like=table)
    assert test.frame.to_dict("list") == {"x": [4, 5], "a": [40, 50]}
