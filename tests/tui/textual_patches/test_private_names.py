"""The private names of Textual that the patches rely on still exist."""

import ast
import inspect
from pathlib import Path

import pytest
from textual.app import App
from textual.screen import Screen

from foldwise.tui import textual_patches
from foldwise.tui.textual_patches.app import PatchedApp

NAMES = {
    "app": "_batch_count _css_update_count _disable_notifications _disable_tooltips _display "
    "_driver _exception _exception_event _handle_exception _init_mode _return_code",
    "screen": "_compositor _compositor_refresh _css_update_count _layout_required "
    "_on_timer_update _refresh_layout _screen_resized",
    "compositor": "_render_chops",
    "timer": "_skip",
}


async def test_textual_has_each_name():
    app = App()
    async with app.run_test():
        owners = {"app": app, "screen": Screen(), "timer": app.set_timer(60)}
        owners["compositor"] = app.screen._compositor
        for owner, names in NAMES.items():
            assert [name for name in names.split() if not hasattr(owners[owner], name)] == []


def test_every_private_name_in_the_patches_is_listed():
    files = Path(inspect.getfile(textual_patches)).parent.glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    used |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    private = {name for name in used if name.startswith("_") and not name.endswith("__")}
    assert private - {"_pasting"} == set(" ".join(NAMES.values()).split())


async def test_an_exception_reaches_our_handler_and_is_not_printed(capsys):
    def fail():
        raise ValueError("confidential")

    app = PatchedApp()
    with pytest.raises(ValueError, match="confidential"):
        async with app.run_test() as pilot:
            app.call_later(fail)
            await pilot.pause()
    assert isinstance(app.bug, ValueError)
    assert app.return_code == 1
    assert "confidential" not in "".join(capsys.readouterr())
