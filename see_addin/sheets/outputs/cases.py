"""A case table with its predictions added."""

from collections import Counter
from itertools import takewhile

import numpy as np

from see_addin.cells import NOT_AVAILABLE, ErrorValue, Grid, Value
from see_addin.content import SheetChange
from see_addin.engine.estimation import Estimation
from see_addin.expressions.evaluate import Column
from see_addin.sheets.outputs.layout import InUse
from see_addin.sheets.page import HEADER, HEADER_RIGHT, RED, TAB_COLOR, TITLE, Page, finite, format_for, numeric
from see_addin.tables.table import Table


def added_columns(estimation: Estimation, table: Table) -> dict[str, Column]:
    """What identities made or filled, and every row's predictions. Rows that share a Y are told apart."""
    own = [equation for equation in estimation.equations if equation.table is table and equation.fit]
    frame = estimation.frames[table.grid.name]
    targets = [target for equation in own if equation.fills_history for target in equation.targets]
    columns = {t.name + " filled" * (t.key in table.series): frame.column(t.key) for t in targets}
    predictions = [(header, e.row.number, values) for e in own if e.fit for header, values in e.fit.predictions.items()]
    repeats = Counter(header for header, _, _ in predictions)
    return columns | {header + f" (row {row})" * (repeats[header] > 1): values for header, row, values in predictions}


def copied(cells: list[Value]) -> list[Value]:
    """A row of the user's with its errors as text, so that they spread no further."""
    return (
        [str(cell) if type(cell) is ErrorValue else cell for cell in cells]
        if ErrorValue in set(map(type, cells))
        else cells
    )


def _in_their_places(
    columns: dict[str, Column], table: Table, earlier: Grid | None, in_use: InUse
) -> dict[str, Column]:
    """Added columns keep their order and, while the user refers to the sheet, one that is gone its place."""
    header = earlier.rows[table.code_slot] if earlier and table.code_slot < earlier.height else []
    before = [str(cell) for cell in takewhile(lambda cell: cell is not None, header[table.grid.width :])]
    if set(before) - columns.keys() and not in_use():
        before = [name for name in before if name in columns]
    return dict.fromkeys(before, np.full(table.size, NOT_AVAILABLE)) | columns


def cases_page(name: str, estimation: Estimation, table: Table, earlier: Grid | None, in_use: InUse) -> Page:
    """The cases keep their rows and columns. The copy is also what edits to the table are noticed against."""
    grid, header = table.grid, table.code_slot
    page = Page(SheetChange(name, charts=[], tab_color=TAB_COLOR, freeze=(header + 1, 0)), mirrors=grid.name)
    columns = _in_their_places(added_columns(estimation, table), table, earlier, in_use)
    page.message = "Predictions are in red, right of the table."
    page.status = (min(header - 1, 1), 0) if header else (0, grid.width + len(columns) + 1)
    if header > 1:
        page.put(0, 0, [f"{grid.name}, with predictions"], TITLE)
    page.put(header, 0, copied(grid.rows[header]), HEADER_RIGHT)
    page.put(header, grid.width, list(columns), HEADER._replace(fill="9C2A2A", align="right"))
    for row in range(header + 1, grid.height):
        page.put(row, 0, copied(grid.rows[row]), numeric("General"))
    sizes = [
        abs(value)
        for values in columns.values()
        for value in values[:1000].tolist()
        if isinstance(value, float) and value == value
    ]
    style = numeric(format_for(min(sorted(sizes)[len(sizes) // 2], 1) if sizes else 1), RED)
    for slot, values in zip(table.slots, zip(*(finite(values.tolist()) for values in columns.values()))):
        page.put(slot or 0, grid.width, values, style)
    headers = [*grid.rows[header], *columns]
    page.change.widths = {column: min(max(len(str(text or "")) + 3, 11), 40) for column, text in enumerate(headers)}
    page.change.widths[page.status[1]] = max(page.change.widths.get(page.status[1], 0), 14)
    return page
