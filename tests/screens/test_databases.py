"""Choosing a database's table in the app."""

import socket
import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def file(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as database:
        database.executescript(
            """create table orders (price, item); insert into orders values (1, 'a'), (2, 'b');
            create table towns (town, people); insert into towns values ('x', 5), ('y', 6)"""
        )
    return str(path)


async def test_a_table_is_picked_on_opening_and_changed_in_the_reading_tab(drive, file):
    from foldwise.screens.data.reading import ReadingChanges

    async with drive(file=file, wait=False) as user:
        await user.sees("Which table?")
        await user.press("escape")
        await user.sees("holds 2 tables")
        await user.press("enter")
        await user.sees("Which table?")
        await user.type("tow")
        await user.press("enter")
        await user.sees("people")
        assert user.session.spec.reading.table == "towns"
        ReadingChanges(user.session, user.session.table).ask("table")
        await user.sees("Which table?")
        await user.type("ord")
        await user.press("enter")
        await user.sees("price")


async def test_a_password_is_hidden_as_it_is_typed(drive, home):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        async with drive() as user:
            await user.type("postgresql://ann:s3cret")
            assert "s3cret" not in user.text()
            await user.type(f"@127.0.0.1:{unheard.getsockname()[1]}/shop")
            await user.press("enter")
            await user.until(lambda: user.session.loading.error)
            assert "ann@127.0.0.1" in user.text()
            assert "s3cret" not in user.text() + repr(user.session.spec)
    assert not any(b"s3cret" in path.read_bytes() for path in home.rglob("*") if path.is_file())
