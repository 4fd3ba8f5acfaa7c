import numpy as np
import pandas as pd
import pytest

from foldwise.engine.options import make_spec
from foldwise.screens.data.step_list import Step, StepList


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "shop": rng.choice(["north", "south", "east"], 60, p=[0.5, 0.3, 0.2]),
            "unit price": rng.integers(1, 90, 60),
            "units": rng.integers(1, 9, 60),
            "sold": rng.choice(["no", "yes"], 60),
        }
    )
    frame.to_csv("sales.csv", index=False)
    pd.DataFrame({"name": ["north", "south"], "staff": [4, 9]}).to_csv("shops.csv", index=False)
    return frame


def words(user):
    return " ".join(user.text().split())


async def test_an_expression_completes_previews_and_becomes_a_step(drive, frame):
    total = frame["unit price"] * frame.units
    async with drive(file="sales.csv", target="sold") as user:
        await user.type("=total = unit")
        await user.press("tab")
        await user.type(" * units")
        assert f"1 {total[0]} {frame['unit price'][0]} {frame.units[0]}" in words(user)
        assert f"{total.min()} to {total.max()}" in user.text() and "Strength" in user.text()
        await user.type(" + nothing")
        await user.press("enter")
        assert '✗ Column "nothing" not found' in user.text()
        user.send(*["backspace"] * 10, "enter", "=", *"won = sold = 'yes'")
        await user.sees("made from the target")
        assert user.session.table.frame["total"].tolist() == total.tolist()


async def test_a_step_from_the_menu_is_switched_off_edited_and_undone(drive, frame):
    async with drive(file="sales.csv") as user:
        user.send("=", *"first", "enter", "enter", "enter")
        await user.sees("Steps (1)")
        assert user.session.table.frame["shop_first"].tolist() == frame.shop.str[0].tolist()
        await user.press("[", "space")
        assert "shop_first" not in user.session.table.columns and "[ ] derive" in words(user)
        await user.press("u", "enter", "backspace", "backspace", "2", ")", "enter")
        assert user.session.table.frame["shop_first"].tolist() == frame.shop.str[:2].tolist()
        await user.press("u", "u")
        assert list(user.session.table.columns) == list(frame)


async def test_a_join_suggests_its_keys_with_their_match_rate(drive, frame):
    async with drive(file="sales.csv") as user:
        user.send("J", *"shops", "enter")
        await user.sees("shop=name")
        assert f"shop=name {(frame.shop != 'east').mean():.1%}" in words(user)
        await user.type("units=colour")
        assert 'Column "colour" not found' in user.text()
        await user.press("ctrl+u", "enter")
        staff = frame.shop.map({"north": 4, "south": 9})
        assert user.session.table.frame["staff"].equals(staff)


async def test_a_group_is_listed_and_saved_as_it_is_sorted(drive, frame):
    async with drive(file="sales.csv", target="sold") as user:
        train = frame.iloc[user.session.problem.train]
        await user.press("F")
        south = train[train.shop == "south"]
        line = next(line for line in user.text().splitlines() if "│ south" in line)
        assert f" {(frame.shop == 'south').sum()} " in line
        label = user.session.problem.classes[user.session.problem.positive]
        assert f" {(south.sold == label).mean():.0%} " in line
        await user.press("down", "enter", "right", "s")
        user.send("O", *"units>2", "enter", "w", *"out.csv", "enter")
        await user.sees("Wrote")
    second = frame.shop.value_counts().index[1]
    wanted = frame[(frame.shop == second) & (frame.units > 2)]
    wanted = wanted.sort_values("unit price", kind="stable").reset_index(drop=True)
    assert pd.read_csv("out.csv").equals(wanted)


async def test_rows_are_appended_and_the_target_is_renamed(drive, frame):
    frame.head(5).to_csv("more.csv", index=False)
    async with drive(file="sales.csv", target="shop") as user:
        user.send("A", *"more", "enter", "R", *"branch", "enter")
        await user.sees("Steps (2)")
        assert user.session.problem.spec.target == ("branch",)
        assert len(user.session.table.frame) == 65


async def test_a_large_window_describes_the_column_and_keeps_the_key_in_view(drive, frame):
    wide = frame.assign(**{f"measurement_{n}": frame.units + n for n in range(12)})
    wide.insert(0, "order", [f"A{n:03}" for n in range(60)])
    wide.to_csv("wide.csv", index=False)
    async with drive(file="wide.csv", target="sold", size=(120, 40)) as user:
        await user.press("right")
        assert f"north {(frame.shop == 'north').sum()} " in words(user)
        await user.press("tab", "enter")
        assert f"1 of {frame.shop.value_counts().iloc[0]} rows" in user.text()
        await user.press("escape", "escape", "L", "L", "L")
        assert "A000" in user.text() and "unit price" not in user.text()


def test_every_option_follows_a_renamed_column_there_and_back():
    options = {
        "file": "sales.csv",
        "target": "y",
        "drop": "age",
        "kind": ["age=numeric"],
        "transform": ["age=log"],
        "derive": ["label=age::text || 'age' || page"],
        "where": ["age>3"],
        "join": ["ages.csv:age"],
    }
    spec, steps = make_spec(options), StepList()
    renamed = steps.rename(spec, "age", "years", derived=False)
    assert renamed == make_spec(
        options
        | {"drop": "years", "kind": ["years=numeric"], "transform": ["years=log"]}
        | {"derive": ["label=years::text || 'age' || page"], "where": ["years>3"]}
        | {"join": ["ages.csv:years=age"], "rename": ["age=years"]}
    )
    off = steps.switch(renamed, Step("rename", "age=years"))
    assert off == spec
    assert steps.undo(off) == renamed
    assert steps.undo(renamed) == spec


def test_a_step_that_is_off_keeps_its_place():
    spec, steps = make_spec({"file": "a.csv", "derive": ["a=1", "b=2", "c=3"]}), StepList()
    off = steps.switch(spec, Step("derive", "b=2"))
    assert [*steps.listed(off).values()] == [True, False, True]
    assert steps.switch(off, Step("derive", "b=2")) == spec
