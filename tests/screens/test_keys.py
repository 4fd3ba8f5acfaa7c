"""Every key comes from the one table, and whatever names a key follows the user's config."""

import ast
import re
from pathlib import Path

from foldwise.tui.config import Config

ROOT = Path(__file__).parents[2]
NAMED_KEY = re.compile(r"\b(Esc|Enter|Tab|Space|Del|Ctrl\+\w|Press \S)\b")


def test_no_screen_or_view_spells_out_a_key_or_binds_one_of_its_own():
    found = []
    for folder in ("screens", "widgets", "src/foldwise/views"):
        for path in {*(ROOT / folder).rglob("*.py")} - {*ROOT.glob("widgets/key*.py")}:
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
            for node in nodes:
                words = isinstance(node, ast.Constant) and id(node) not in docstrings
                binding = isinstance(node, ast.Call) and ast.unparse(node.func) == "Binding"
                if binding or (words and NAMED_KEY.search(str(node.value))):
                    found.append(f"{path.name}:{node.lineno}")
    assert found == []


async def test_dialogs_show_and_obey_the_users_keys(drive):
    keys = {"dialog.close": "F2", "dialog.accept": "F3", "dialog.down": "F4", "dialog.yes": "j"}
    async with drive(file="iris", config=Config(keys={**keys, "back": "F9"})) as user:
        await user.press("C", "escape", "enter")
        assert "↑ F4 move  F3 choose  F2 cancel" in user.text()
        await user.press("f4", "f3", "j")
        assert "row 2 of 150 · column 2" in user.text()
        await user.type("/nowhere")
        await user.press("f3")
        assert "F9 clears a filter" in user.text()
        await user.press("3", "D", "y")
        assert "j yes  n no" in user.text()
        await user.press("f2")
        assert "Reset the form?" not in user.text()


async def test_export_and_predict_follow_the_users_keys(drive):
    config = Config(keys={"copy": "Y", "predict.file": "F"}, defaults={"folds": 2, "jobs": 1})
    async with drive(file="iris", config=config) as user:
        await user.press("r")
        await user.trained()
        await user.press("e", "y")
        assert "Y copy" in user.text()
        await user.press("G", "Y")
        assert "Copied the spec" in user.text()
        await user.press("p", "f")
        assert "F file" in user.text()
        await user.press("F")
        assert "Predict a file" in user.text()


async def test_a_widget_gives_up_its_only_key_to_another_action(drive):
    async with drive(file="iris", config=Config(keys={"go_model": "Enter"})) as user:
        await user.press("enter")
        assert "[Enter Model]" in user.text()


async def test_while_typing_the_footer_names_keys_that_are_not_letters(drive):
    async with drive(config=Config(keys={"help": ["H", "F7"]})) as user:
        assert "F7 help  Ctrl+C quit" in user.text()


async def test_a_click_on_a_dialogs_key_presses_it(drive):
    async with drive(file="iris") as user:
        await user.press("C", "down")
        lines = user.text().splitlines()
        y = next(y for y, line in enumerate(lines) if "Enter choose" in line)
        await user.pilot.click(offset=(lines[y].index("choose"), y))
        await user.sees("column 2 of 5")


async def test_every_chart_of_explore_zooms_and_says_when_it_is_copied(drive):
    async with drive(file="iris") as user:
        await user.press("2")
        for steps, title in (("]", "└"), ("]]]]", "Pearson r")):
            await user.press(*steps, "z", "y")
            assert title in user.text() and "Explore" not in user.text()
            assert "Copied" in user.text().splitlines()[-1]
            await user.press("?")
            assert "Help: " in user.text()
            await user.press("escape", "z")


async def test_in_ascii_the_arrow_keys_are_named_in_words(drive):
    async with drive(file="iris", config=Config(ascii=True)) as user:
        await user.press("C")
        assert "Up/Down move" in user.text()
