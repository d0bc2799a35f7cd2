"""All that a change does to a sheet in a running Excel besides its cells: sizes, panes, lists and charts."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from see_addin.books.rules import is_unnamed
from see_addin.books.xlwings_native import Native
from see_addin.cells import Area, address, column_letters, sheet_prefix
from see_addin.content import CHART_PREFIX, PRINT_SCALE, Chart, Dropdown, Line, SheetChange

POINTS_PER_PIXEL = 0.75
CHART_TYPES = {"line": "line", "scatter": "xy_scatter_lines", "column": "column_clustered"}


def spans(sizes: dict[int, float]) -> Iterator[tuple[int, int, float]]:
    """The first, one past the last, and the size of each stretch of neighbours that share one."""
    for (_, size), group in groupby(enumerate(sorted(sizes)), lambda pair: (pair[1] - pair[0], sizes[pair[1]])):
        indexes = [index for _, index in group]
        yield indexes[0], indexes[-1] + 1, size


def lay_out(excel: Native, sheet: Any, change: SheetChange, new: bool) -> None:
    book = sheet.book
    for left, right, width in spans(change.widths):
        sheet.range(str(Area(0, left, 1, right))).column_width = min(width, 255)
    for top, bottom, _ in spans(dict.fromkeys(change.heights, 0.0)):
        rows, heights = sheet.range(f"{top + 1}:{bottom}"), {change.heights[row] for row in range(top, bottom)}
        if len(heights) == 1:
            rows.row_height = min(*heights, 409)
        else:  # they differ to suit wrapped text, which Excel can measure for them all in one call
            rows.rows.autofit()
    for dropdown in change.dropdowns:
        offer(excel, sheet, dropdown)
    if (new or change.freeze) and is_shown(sheet):
        excel.show(book, change.name)
        view: dict[str, object] = {"DisplayGridlines": change.gridlines} if new else {}
        if change.freeze:
            for name in ("FreezePanes", "Split"):
                excel.put(book.app.api, f"ActiveWindow.{name}", False)
            view |= {"ScrollRow": 1, "ScrollColumn": 1}  # Excel counts from the first row and column in view
            view |= dict(zip(("SplitRow", "SplitColumn"), change.freeze), FreezePanes=any(change.freeze))
        for name, value in view.items():
            excel.put(book.app.api, f"ActiveWindow.{name}", value)
        sheet.range("A1").select()  # pasting left a block selected
    if new:
        if change.tab_color:
            excel.put(sheet.api, "Tab.Color", excel.color(change.tab_color))
        page = {"Orientation": excel.constant("landscape"), "Zoom": PRINT_SCALE}
        with suppress(Exception):  # Excel refuses page settings on a computer that has no printer
            for name, value in page.items():
                excel.put(sheet.api, f"PageSetup.{name}", value)


def offer(excel: Native, sheet: Any, dropdown: Dropdown) -> None:
    """Put the list on its cells, unless the user has rules of their own there."""
    validation = sheet.range(str(dropdown.area)).data_validation
    if validation.type == "none" or (validation.type == "list" and not validation.show_error):
        validation.delete()
        excel.add_list(validation.api, "=" + dropdown.source)
        excel.put(validation.api, "ShowError", False)


def is_shown(sheet: Any) -> bool:
    return sheet.visible in (True, -1)  # on Windows a "very hidden" sheet answers 2


def replace_charts(excel: Native, sheet: Any, charts: list[Chart]) -> None:
    for drawn in reversed(list(sheet.charts)):  # on a Mac they go by number, so the last goes first
        name = drawn.name
        if name.startswith(CHART_PREFIX) or (is_unnamed(name) and is_replaced(sheet, drawn, charts)):
            drawn.delete()
    for chart in charts:
        draw(excel, sheet, chart)


def is_replaced(sheet: Any, drawn: Any, charts: list[Chart]) -> bool:
    title = drawn.title if charts else None
    corners = (sheet.range(address(*chart.anchor)) for chart in charts if chart.title == title)
    return any(abs(drawn.left - corner.left) + abs(drawn.top - corner.top) < 2 for corner in corners)


def draw(excel: Native, sheet: Any, chart: Chart) -> None:
    """Series are added one by one, since from a block Excel guesses which cells are names, and takes years for data."""
    width, height = (pixels * POINTS_PER_PIXEL for pixels in chart.size)
    drawn = sheet.charts.add(
        anchor=sheet.range(address(*chart.anchor)), width=width, height=height, name=chart.name, style=None
    )
    api = drawn.api[1]
    for guessed in reversed(excel.items(api, "SeriesCollection")):
        excel.delete(guessed)
    top, left, bottom, right = chart.block
    x_values = sheet.range(str(Area(top, left + 1, top + 1, right))).api
    for index, row in enumerate(range(top + 1, bottom)):
        excel.add_series(api)
        series = drawn.series[index]
        excel.put(series.api, "Values", sheet.range(str(Area(row, left + 1, row + 1, right))).api)
        excel.put(series.api, "XValues", x_values)
        series.name = "=" + sheet_prefix(sheet.name) + f"${column_letters(left)}${row + 1}"
    drawn.chart_type = CHART_TYPES[chart.kind]
    for series, line in zip(drawn.series, chart.lines):
        paint(excel, series, line, chart.kind)
    drawn.title = chart.title or None
    drawn.legend.visible = bottom - top > 2
    if bottom - top > 2:
        drawn.legend.position = "bottom"
    x_axis, y_axis = drawn.category_axis, drawn.value_axis
    x_axis.title = chart.x_title or None
    y_axis.title = chart.y_title or None
    excel.put(x_axis.api, "TickLabelPosition", excel.constant("low"))
    if chart.number_format != "General":
        y_axis.number_format = chart.number_format


def paint(excel: Native, series: Any, line: Line, kind: str) -> None:
    color = "#" + line.color
    if kind == "column":
        series.fill_color = color
    elif line.width:
        series.set(line_color=color, marker_style="none")
        if line.dashed:
            excel.put(series.api, "Border.LineStyle", excel.constant("dash"))
        excel.put(series.api, "Format.Line.Weight", line.width)
    else:
        excel.put(series.api, "Border.LineStyle", excel.constant("no line"))
        series.set(marker_style="circle", marker_size=5, marker_foreground_color=color, marker_background_color=color)
