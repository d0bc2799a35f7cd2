"""see.graph: charts of chosen variables, linked to the sheet that has their values."""

from see_addin.cells import Area
from see_addin.content import CHART_PREFIX, Chart, Line
from see_addin.sheets.names import GRAPH
from see_addin.sheets.page import HEADER, HEADER_RIGHT, NOTE, SERIES_COLORS, Page, numeric, series_format
from see_addin.tables.table import Table

MOST_CHARTS = 24
_CHART_ROWS, _CHART_COLUMNS = 16, 8


def graph_page(table: Table, keys: list[str]) -> Page:
    """A chart for each variable, as units differ, and one of them all if they share a unit."""
    assert table.axis
    page = Page.titled(GRAPH, "Graph")
    page.status = None
    page.put(1, 0, [f"The values are linked to the {table.grid.name} sheet, and stand below the charts."], NOTE)
    chosen = [table.series[key] for key in keys[:MOST_CHARTS]]
    groups = [[series] for series in chosen]
    if 1 < len(chosen) <= len(SERIES_COLORS) and len({series.unit for series in chosen}) == 1:
        groups.insert(0, chosen)
    key_of_line = {series.line: key for key, series in table.series.items()}
    row = 4 + _CHART_ROWS * ((len(groups) + 1) // 2)
    charts = []
    for number, group in enumerate(groups):
        page.put(row, 0, [group[0].unit or "Period"], HEADER)
        page.put(row, 1, table.axis.headers, HEADER_RIGHT)
        for line, series in enumerate(group, row + 1):
            key = key_of_line[series.line]
            values = {t: value for t, value in enumerate(table.read(key)[0].tolist()) if value == value}
            style = numeric(series_format(values.values()))
            page.put(line, 0, [series.name])
            for period, value in values.items():
                cell = table.cell_of(key, period)
                page.put(
                    line,
                    period + 1,
                    [value],
                    style,
                    [cell.reference] if cell and series.cells[period] == value else None,
                )
        title = ", ".join(series.name for series in group) if len(group) > 1 else group[0].description or group[0].name
        block = Area(row, 0, row + len(group) + 1, table.size + 1)
        anchor = (3 + number // 2 * _CHART_ROWS, number % 2 * (_CHART_COLUMNS - 1))
        lines = [Line(color) for color in SERIES_COLORS[: len(group)]]
        charts.append(Chart(f"{CHART_PREFIX}{number + 1}", title, block, lines, anchor, y_title=group[0].unit))
        row = block.bottom + 1
    page.change.charts = charts
    page.change.widths = {0: 16} | dict.fromkeys(range(1, table.size + 1), 11)
    return page
