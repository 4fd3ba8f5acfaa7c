"""A run as one document to share: its results, data, choices, alerts and versions."""

from typing import Literal

from foldwise.exports.report.markdown import markdown
from foldwise.exports.report.sections import gather
from foldwise.runs.store.run import StoredRun


def report(run: StoredRun, format: Literal["html", "markdown"] = "html") -> str:
    """Return a self-contained HTML page with SVG charts, or Markdown with text charts."""
    if format == "markdown":
        return markdown(gather(run))
    from foldwise.exports.report.html import html  # Only this one needs matplotlib.

    return html(gather(run))
