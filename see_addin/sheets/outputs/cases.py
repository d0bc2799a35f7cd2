"""A case table with its predictions added."""

from collections import Counter
from collections.abc import Iterable

from see_addin.cells import NOT_AVAILABLE, ErrorValue, Grid, Value
from see_addin.content import SheetChange, Style
from see_addin.engine.estimation import Estimation
from see_addin.expressions.evaluate import Column
from see_addin.sheets.outputs.case_layout import lay_out_cases, stretches
from see_addin.sheets.outputs.layout import InUse
from see_addin.sheets.page import GREY, HEADER, HEADER_RIGHT, RED, TAB_COLOR, TITLE, Page, finite, format_for, numeric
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


def cases_page(name: str, estimation: Estimation, table: Table, earlier: Grid | None, in_use: InUse) -> Page:
    """While the cases keep their rows and columns, the copy is also what edits to the table are noticed against."""
    grid, added = table.grid, added_columns(estimation, table)
    own = copied(grid.rows[table.code_slot])
    layout = lay_out_cases(table.code_slot, own, list(added), earlier, in_use)
    header, shift = layout.header_row, layout.header_row - table.code_slot
    page = Page(SheetChange(name, charts=[], tab_color=TAB_COLOR, freeze=(header + 1, 0)))
    if not shift and layout.columns[: grid.width] == list(range(grid.width)):
        page.mirrors = grid.name
    page.message = "Predictions are in red, right of the table."
    page.status = (min(header - 1, 1), 0) if header else (0, layout.width + 1)
    if header > 1:
        page.put(0, 0, [f"{grid.name}, with predictions"], TITLE)
    for part, column in stretches(layout.columns[: grid.width]):
        page.put(header, column, own[part], HEADER_RIGHT)
        for row in range(table.code_slot + 1, grid.height):
            page.put(row + shift, column, copied(grid.rows[row][part]), numeric("General"))
    rows, style = [(slot or 0) + shift for slot in table.slots], _style_for(added.values())
    for part, column in stretches(layout.columns[grid.width :]):
        page.put(header, column, list(added)[part], HEADER._replace(fill="9C2A2A", align="right"))
        for row, values in zip(rows, zip(*(finite(values.tolist()) for values in list(added.values())[part]))):
            page.put(row, column, values, style)
    for column, text in layout.gone.items():
        page.put(header, column, [text], HEADER_RIGHT._replace(fill=GREY))
        for row in rows:
            page.put(row, column, [NOT_AVAILABLE], numeric("General", GREY))
    headers = {**dict(zip(layout.columns, [*own, *added])), **layout.gone}
    page.change.widths = {column: min(max(len(str(text or "")) + 3, 11), 40) for column, text in headers.items()}
    page.change.widths[page.status[1]] = max(page.change.widths.get(page.status[1], 0), 14)
    return page


def _style_for(columns: Iterable[Column]) -> Style:
    firsts = (value for values in columns for value in values[:1000].tolist())
    sizes = sorted(abs(value) for value in firsts if isinstance(value, float) and value == value)
    return numeric(format_for(min(sizes[len(sizes) // 2], 1) if sizes else 1), RED)
