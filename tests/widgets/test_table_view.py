from foldwise.widgets.table_view import TableColumn, TableView


def huge(asked):
    def fetch(rows, columns):
        asked.append(len(rows) * len(columns))
        return [[f"r{row}c{column}" for column in columns] for row in rows]

    table = TableView()
    table.show([TableColumn(f"name{n}", "text") for n in range(2000)], 1_000_000, fetch)
    return table


def small(*cells, numeric=False, row_numbers=None):
    table = TableView()
    columns = [TableColumn("w [kg]", "numeric" if numeric else "text", numeric)]
    table.show(columns, len(cells), lambda rows, _: [[cells[row]] for row in rows], row_numbers)
    return table


async def test_only_the_cells_near_the_view_are_fetched(host):
    asked = []
    async with host(table := huge(asked)) as (app, pilot):
        await pilot.press("G")
        table.go_to(column=1999)
        await pilot.press("enter")
        assert app.style_of("r999999c1999").reverse
        assert app.lines()[-1].startswith("1,000,000")
        assert "name1999" in app.lines()[0]
        assert "text" in app.lines()[1]
        chosen = app.last(TableView.Selected)
        assert (chosen.row, chosen.column) == (999_999, 1999)
    assert sum(asked) < 5000


async def test_the_cursor_stays_in_view_as_columns_widen_and_the_window_narrows(host):
    async with host(table := huge([])) as (app, pilot):
        table.go_to(column=8)
        await pilot.press("G")
        assert app.style_of("r999999c8").reverse
        await pilot.resize_terminal(40, 10)
        await pilot.pause()
        assert app.style_of("r999999c8").reverse


async def test_a_click_finds_its_cell(host):
    async with host(table := huge([])) as (app, pilot):
        await pilot.click(offset=(app.lines()[5].index("r3c2"), 5))
        assert (table.row, table.column) == (3, 2)


async def test_cells_and_names_show_as_text_and_gaps_as_dots(host):
    async with host(small("a[/]", "\x1b[2Jb", None)) as (app, _):
        assert app.lines()[0].strip() == "w [kg]"
        assert [line.split()[1] for line in app.lines()[2:5]] == ["a[/]", "\ufffd[2Jb", "·"]


async def test_a_number_is_never_cut(host):
    async with host(small("1" * 40, numeric=True)) as (app, _):
        assert "1" * 40 in app.text()


async def test_sorted_rows_keep_their_numbers(host):
    async with host(small("b", "a", row_numbers=[4999, 0])) as (app, _):
        assert [line.split() for line in app.lines()[2:4]] == [["5,000", "b"], ["1", "a"]]


async def test_copied_cells_paste_as_text_and_numbers_as_numbers(host):
    async with host(table := small("=1+1", "-2.5", "-a", "x\ty")):
        assert table.plain_text().splitlines() == ["w [kg]", "'=1+1", "-2.5", "'-a", "x y"]


async def test_long_floats_line_up_on_the_point(host):
    async with host(small("123.45678", "0.0012345678", None, "7", numeric=True)) as (app, _):
        first, second, _, last = app.lines()[2:6]
        assert first.index(".") == second.index(".") == last.index("7") + 1


async def test_long_text_in_any_column_takes_the_room_that_is_left(host):
    table, sentence = TableView(), "a sentence that is well over twenty-eight letters long"
    columns = [TableColumn("review", "text"), TableColumn("stars", "numeric", True)]
    table.show(columns, 1, lambda _, some: [[(sentence, "5")[at] for at in some]])
    async with host(table) as (app, _):
        assert sentence in app.text() and "stars" in app.text()
