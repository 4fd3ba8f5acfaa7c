import asyncio
import threading

import numpy as np
import pandas as pd
import pytest

from foldwise.engine.profiling.summary import summarise
from foldwise.screens.explore import explorer


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    age = rng.normal(45, 12, 200).round()
    spend = rng.lognormal(4, 1.1, 200).round(2)
    left = rng.random(200) < 1 / (1 + np.exp((age - 40) / 6))
    frame = pd.DataFrame(
        {
            "id": np.arange(200),
            "age": np.where(rng.random(200) < 0.1, np.nan, age),
            "spend": spend,
            "w [kg]": np.where(np.arange(200) % 20, (age + rng.normal(30, 9, 200)).round(), -999),
            "plan": rng.choice(["basic", "plus", "a[/]", None], 200),
            "left": np.where(left, "yes", "no"),
        }
    )
    frame.to_csv(path := tmp_path / "members.csv", index=False)
    return str(path)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_every_tab(drive, file, snapshot, size):
    moves = {"columns": "j", "heatmap": "jll", "alerts": "j"}
    async with drive(file=file, target="left", size=size) as user:
        await user.press("2")
        for tab in [
            "overview",
            "columns",
            "missing",
            "target",
            "map",
            "pairs",
            "heatmap",
            "scatter",
        ]:
            await user.press(*moves.get(tab, ""))
            assert user.text() == snapshot(name=tab)
            await user.press("]")
        await user.press(*moves["alerts"])
        assert user.text() == snapshot(name="alerts")


async def test_strengths_keep_their_bars_beside_p_values_at_80_columns(drive, file):
    async with drive(file=file, target="left", size=(80, 24)) as user:
        await user.press("2", "]", "]", "]")
        [line] = [line for line in user.text().splitlines() if " <0.001" in line[:40]][:1]
        assert "▇" in line.partition("<0.001")[0]


async def test_strengths_keep_their_bars_beside_long_names_at_80_columns(drive, file):
    pd.read_csv(file).add_suffix("_at_the_last_review").to_csv(file, index=False)
    async with drive(file=file, target="left_at_the_last_review", size=(80, 24)) as user:
        await user.press("2", "]", "]", "]")
        assert any("review" in line[:40] and "▇" in line[:40] for line in user.text().splitlines())


async def test_one_key_fixes_an_alert_and_another_takes_it_back(drive, file):
    async with drive(file=file, target="left") as user:
        await user.press("2", "[", "j", "f")
        assert user.session.spec.reading.na == ("w [kg]=-999",)
        assert user.session.table.frame["w [kg]"].isna().sum() == 10
        assert "sentinel" not in user.text()
        await user.press("u")
        assert user.session.spec.reading.na == ()
        assert "sentinel" in user.text()


async def test_a_previewed_transform_goes_into_the_form(drive, file):
    async with drive(file=file) as user:
        await user.press("2", "]", "/", *"spe", "enter", "v", "v")
        assert "Preview: sqrt(spend)" in user.text()
        await user.press("f")
        assert user.session.spec.preparation.transform.columns == {"spend": "sqrt"}


async def test_the_target_can_be_chosen_where_it_is_needed(drive, file):
    async with drive(file=file) as user:
        await user.press("2", "]", "]", "]")
        assert "Press T to choose" in user.text()
        await user.press("T", *"left", "enter")
        assert "age against left" in user.text()


async def test_another_target_drops_the_choices_that_were_about_the_last(drive, file):
    async with drive(file=file, target="left", metric="recall", threshold="0.3") as user:
        await user.press("2", "T", *"spend", "enter")
        spec = user.session.spec
        assert (spec.target, spec.metric, spec.threshold) == (("spend",), None, None)
        assert user.session.problem_error is None


async def test_measures_and_scattered_columns_change_by_key(drive, file):
    async with drive(file=file, target="left") as user:
        await user.press("2", "[", "[", "s", "space", "down", "down", "space", "enter")
        assert "↑ spend" in user.text()
        await user.press("[", "m")
        assert "Spearman" in user.text()
        await user.press("m")
        assert "Cramér's V, on 160 training rows" in user.text()


async def test_a_heatmap_of_200_columns_opens_the_pair_under_the_cursor(drive, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 200))).add_prefix("x")
    frame.to_csv(tmp_path / "wide.csv", index=False)
    async with drive(file=str(tmp_path / "wide.csv")) as user:
        await user.press("2", "[", "[", "[", "/", *"x199", "enter", "h")
        assert "x199 × x198" in user.text()
        await user.press("enter")
        assert f"Pearson r {frame.x199.corr(frame.x198):.2f}" in user.text()
        assert "↑ x199" in user.text()


async def test_without_a_table_it_says_what_to_press(drive):
    async with drive() as user:
        await user.press("escape", "2", "]", "f", "m")
        assert "Nothing to explore yet" in user.text()


@pytest.fixture
def profiled(monkeypatch):
    """Holds the profile back until it is set."""
    gate = threading.Event()
    monkeypatch.setattr(explorer, "summarise", lambda table: gate.wait() and summarise(table))
    yield gate
    gate.set()


async def test_keys_for_a_tab_wait_until_it_is_worked_out(drive, file, profiled):
    async with drive(file=file) as user:
        await user.settle()
        user.send("2", "]", "/", *"spe", "enter", "v", "v", "f", "3")
        await user.until(lambda: "[Columns]" in user.text(), settle=False)
        profiled.set()
        await user.sees("[3 Model]")
        assert user.session.spec.preparation.transform.columns == {"spend": "sqrt"}


@pytest.mark.parametrize("keys", [("j", "j"), ("/", "q", "escape")])
async def test_keys_that_wait_for_a_tab_do_not_keep_the_user_there(drive, file, profiled, keys):
    async with drive(file=file) as user:
        await user.settle()
        user.send("2", "]", keys[0])
        await user.until(lambda: "[Columns]" in user.text(), settle=False)
        user.send(*keys[1:], "1")
        await user.until(lambda: "[1 Data]" in user.text(), settle=False)
        assert user.app.is_running


async def test_all_the_numeric_columns_take_the_room_of_every_pane(drive):
    async with drive(file="iris", target="species", size=(200, 60)) as user:
        await user.press("2", "]", "]", "]")
        assert "petal_width against species" in user.text()
        assert "Numeric columns by species" not in user.text()
        await user.press("home")
        assert "Numeric columns by species" in user.text()
        assert "against species" not in user.text()


async def test_every_value_of_a_column_can_be_reached(drive, tmp_path):
    towns = [f"town {n % 2500}" for n in range(5000)]
    pd.DataFrame({"town": towns, "n": range(5000)}).to_csv(path := tmp_path / "t.csv", index=False)
    async with drive(file=str(path), kind=["town=category"]) as user:
        await user.press("2", "]", "home", "enter", "end")
        assert "and 2,400 more" in user.text()
        await user.press("enter", "end")
        assert "2,500 of 2,500" in user.text()
        await user.press("enter")
        assert "town = town 2499" in user.text()
        assert "1 of 2 rows" in user.text()


async def test_a_tab_with_nothing_to_show_says_so_above_the_columns(drive):
    async with drive(file="iris") as user:
        await user.press("2", "]", "]")
        await user.sees("No cell is missing.")
        assert "petal_width" in user.text()
        await user.press("down", "enter")
        await user.sees("[Columns]")
        await user.sees("─ sepal_width ─")


async def test_a_short_list_stands_above_its_charts_in_a_larger_window(drive):
    async with drive(file="iris", size=(120, 40)) as user:
        await user.press("2", "]", "]", "]")
        await user.sees("petal_width against species")
        above, _ = user.text().split("petal_width against species", 1)
        assert "sepal_width" in above


async def test_missing_patterns_stay_in_view_under_a_list_of_five_columns(drive, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5))).add_prefix("x")
    frame.loc[:9] = frame.loc[:9].mask(np.eye(5, dtype=bool).repeat(2, axis=0))
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    async with drive(file=str(path), size=(80, 24)) as user:
        await user.press("2", "]", "]")
        await user.sees("Missing together")
        assert "lack just these" in user.text()


@pytest.mark.parametrize(("size", "shown"), [((80, 20), "distinct"), ((120, 40), "b by a")])
async def test_an_alert_shows_the_columns_that_it_is_about(drive, tmp_path, size, shown):
    a, noise = np.random.default_rng(0).normal(size=(2, 60))
    pd.DataFrame({"a": a, "b": a + noise / 50}).to_csv(path := tmp_path / "t.csv", index=False)
    async with drive(file=str(path), size=size) as user:
        await user.press("2", "[")
        await user.sees("collinear: a, b")
        assert shown in user.text()


async def test_a_brief_alert_of_duplicates_opens_the_copies(drive, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3))).add_prefix("x")
    pd.concat([frame, frame.head(4)]).to_csv(path := tmp_path / "t.csv", index=False)
    async with drive(file=str(path), size=(80, 20)) as user:
        await user.press("2", "[")
        await user.sees("rows that have a copy")
        await user.press("tab", "enter")
        await user.sees("1 of 8 rows")


async def test_a_page_that_comes_just_after_the_placeholder_gets_the_focus(drive):
    async with drive(file="iris") as user:
        await user.press("2", "]")
        shown = user.app.screen.explorer
        for turns in range(60):
            with user.app._context():
                shown.blank, shown.up_to_date = True, False
                shown._say_working()
                user.app.delay_update()
                for _ in range(turns):
                    await asyncio.sleep(0)
                shown._load_page()
            await user.settle()
            assert user.app.focused is shown.view.list, turns
