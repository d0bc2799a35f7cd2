"""see.estimates: every equation's tables, one under another."""

from itertools import cycle, groupby, islice

from see_addin.cells import Area, Value
from see_addin.content import CHART_PREFIX, Chart, Line
from see_addin.engine.equations import Equation
from see_addin.options.results import Fit, Report
from see_addin.progress import track
from see_addin.sheets.names import ESTIMATES
from see_addin.sheets.outputs.statistics import COLUMNS
from see_addin.sheets.page import (
    HEADER,
    HEADING,
    NOTE,
    SERIES_COLORS,
    SUBHEADER,
    SUBHEADER_RIGHT,
    Page,
    finite,
    format_for,
    numeric,
    series_format,
)

_WIDEST = 250  # a longer report is turned on its side
_CHART_ROWS = 17
_MOST_CHARTS = 30  # Excel is slow to draw each one; later tables go without
_BAND = 8
_STATISTICS = {"n": ("n", "#,##0")} | {header: (key, form) for header, (key, form, _) in COLUMNS.items() if key}


def estimates_page(equations: list[Equation], message: str) -> Page:
    page = Page.titled(ESTIMATES, "Estimates", message)
    row = 3
    for comparison in (report for equation in equations if equation.fit for report in equation.fit.comparisons):
        row = put_report(page, row, comparison)
    for equation in track(equations, "Reporting"):
        fit = equation.fit
        if fit is None or not fit.reports:
            continue
        typed = equation.row
        heading = f"{typed.y.text}{f': {typed.description}' * bool(typed.description)} (model row {typed.number})"
        page.put(row, 0, [heading, *[None] * (_BAND - 1)], HEADER)
        page.put(row + 1, 0, [fit.equation[:30_000]])
        notes = [f"Options: {typed.option.text or '$LS'}.", f"Sample: {fit.sample}." * bool(fit.sample), *fit.remarks]
        page.put(row + 2, 0, [" ".join(filter(None, notes))], NOTE)
        reports = [report for make in fit.reports for report in make()]
        row += 4
        for report in [*reports[:1], *_statistics(fit), *reports[1:]]:
            row = put_report(page, row, report)
        row += 1
    if row == 3:
        page.put(row, 0, ["The model has no estimated equation."])
    page.change.widths = {0: 34} | dict.fromkeys(range(1, max(page.size[1], _BAND)), 18)
    page.change.freeze = (2, 1)
    return page


def _statistics(fit: Fit) -> list[Report]:
    shown = {header: (fit.stats[key], form) for header, (key, form) in _STATISTICS.items() if key in fit.stats}
    if "sd" not in fit.stats:
        return []  # other kinds of fit report their own
    values, formats = zip(*shown.values())
    return [Report("Statistics", ["", *shown], [["Value", *values]], formats)]


def put_report(page: Page, row: int, report: Report) -> int:
    """Write a table, and its chart if it has one. Returns the next free row."""
    headers, rows, formats = report.headers, report.rows, report.formats
    if len(headers) > _WIDEST and not report.plot:
        headers, *rows = zip(headers, *rows)
        formats = formats[-1:]
    page.put(row, 0, [report.title], HEADING)
    page.put(row + 1, 0, [headers[0] or None], SUBHEADER)
    page.put(row + 1, 1, finite(headers[1:]), SUBHEADER_RIGHT)
    block = Area(row + 1, 0, row + 2 + len(rows), len(headers))
    formats = [*formats, *[formats[-1]] * len(headers)]
    for line, (label, *cells) in enumerate(rows, row + 2):
        page.put(line, 0, [label])
        _put_numbers(page, line, finite(cells), formats)
    row = block.bottom
    if report.note:
        page.put(row, 0, [report.note], NOTE)
        row += 1
    if report.plot and page.change.charts is not None and len(page.change.charts) < _MOST_CHARTS:
        lines = [Line(color) for color in islice(cycle(SERIES_COLORS), len(rows))]
        name = f"{CHART_PREFIX}{len(page.change.charts) + 1}"
        kind, x_title, y_title = report.plot
        page.change.charts.append(
            Chart(name, report.title, block, lines, (row + 1, 1), kind=kind, x_title=x_title, y_title=y_title)
        )
        row += _CHART_ROWS
    return row + 1


def _put_numbers(page: Page, row: int, cells: list[Value], formats: list[str]) -> None:
    """A long row of like numbers shares one format; in a short one, each gets its own."""
    if len(cells) > _BAND + 4 and not any(formats):
        return page.put(row, 1, cells, numeric(series_format(cells)))
    chosen = [form or format_for(cell if isinstance(cell, float | int) else 0, 5) for cell, form in zip(cells, formats)]
    column = 0
    for form, alike in groupby(chosen):
        size = len(list(alike))
        page.put(row, column + 1, cells[column : column + size], numeric(form))
        column += size
    return None
