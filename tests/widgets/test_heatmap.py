from foldwise.charts.chart import Matrix
from foldwise.widgets.heatmap import Heatmap


def correlations(count):
    names = [f"measurement_{n}" for n in range(count)]
    values = [[(row - column) / count for column in range(count)] for row in range(count)]
    return Matrix("Pearson", names, names, values, "correlation")


async def test_the_cursor_reaches_any_of_200_columns_and_names_its_cell(host):
    async with host(heatmap := Heatmap(correlations(200))) as (app, pilot):
        heatmap.go_to(50, 199)
        await pilot.press("h", "j", "enter")
        assert "measurement_51 × measurement_198  -0.73" in app.lines()[-1]
        assert "of 200" in app.lines()[-1]
        assert "200" in app.lines()[1].split()
        chosen = app.last(Heatmap.Selected)
        assert (chosen.row, chosen.column) == (51, 198)


async def test_a_click_finds_its_cell(host):
    confusion = Matrix("", ["no", "yes"], ["no", "yes"], [[375, 64], [80, 193]], "counts")
    async with host(Heatmap(confusion)) as (app, pilot):
        y = next(y for y, line in enumerate(app.lines()) if "64" in line)
        await pilot.click(offset=(app.lines()[y].index("64"), y + 1))
        moved = app.last(Heatmap.Highlighted)
        assert (moved.row, moved.column) == (0, 1)
        assert "no × yes  64" in app.lines()


async def test_a_smaller_matrix_brings_the_cursor_back(host):
    async with host(heatmap := Heatmap(correlations(50))) as (app, pilot):
        heatmap.go_to(49, 49)
        heatmap.show(correlations(2))
        await pilot.pause()
        assert "measurement_1 × measurement_1" in app.text()
        heatmap.show(None)
        await pilot.press("right", "L", "enter")
        assert not app.text().strip()
