"""A report's sections as one HTML page that needs no other file, and runs no script."""

from itertools import count

import jinja2
from markupsafe import Markup

from foldwise.charts.matrix import Cells
from foldwise.charts.palette import LIGHT, shade
from foldwise.charts.svg import svg
from foldwise.exports.report.sections import Report
from foldwise.text.safe import safe
from foldwise.views.grid import charts_as_text
from foldwise.views.prose import SIGNS, outline_rows


def html(report: Report) -> str:
    """Return the page. Every string in it is made safe and escaped, wherever it came from."""
    numbers = count()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("foldwise.exports.report"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        report=report,
        palette=LIGHT,
        signs=SIGNS,
        kind_of=lambda block: type(block).__name__,
        svg=lambda chart: Markup(svg(chart, name=str(next(numbers)))),
        cells_of=Cells,
        charts_as_text=charts_as_text,
        shade=lambda strength: shade(LIGHT, strength)[1],
        twigs=outline_rows,
    )


def _shown(value: object) -> object:
    return value if isinstance(value, Markup) else safe(str(value))
