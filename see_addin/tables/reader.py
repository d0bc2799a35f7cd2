"""From a sheet's grid to a table."""

from collections.abc import Sequence
from operator import itemgetter

from see_addin.cells import Grid, Value, as_text
from see_addin.problems import Problem, Problems, SeeError
from see_addin.tables.axes import CODE_HEADERS, SEARCHED_LINES, Found, Lines, along_row, find_axis, is_name, word
from see_addin.tables.numbers import is_number
from see_addin.tables.table import Series, Table

_DESCRIPTION_HEADERS = ("description", "series name", "indicator name", "name", "variable", "label", "item")
_UNIT_HEADERS = ("unit", "units")


def read_table(grid: Grid, problems: Problems) -> Table:
    """Series over time if the sheet has a time axis, else a table of cases."""
    found = find_axis(grid, problems)
    return _read_series(grid, found) if found else read_cases(grid)


def _read_series(grid: Grid, found: Found) -> Table:
    axis, slots = found.axis(grid)
    lines: Lines = list(zip(*grid.rows)) if found.sideways else grid.rows
    table = Table(grid, axis, found.sideways, found.header_line, found.code_slot, slots)
    _find_free_slots(table, lines, found.slots[0])
    pick = itemgetter(*(-1 if slot is None else slot for slot in slots))
    header = pick([*lines[found.header_line], None])
    objection = None
    for line in range(0 if found.sideways else found.header_line + 1, len(lines)):
        name, cells = lines[line][found.code_slot], pick([*lines[line], None])
        if line == found.header_line or (name is None and not any(cells)):
            continue
        if not found.sideways and (name is None or word(name) in CODE_HEADERS[:-1]) and along_row(lines, line):
            cause = "This second time axis differs from the first, so the series under it would be misread."
            remedy = "Put all series under one row of periods."
            aligned = all(cell is None or cell == period for cell, period in zip(cells, header))
            objection = None if aligned else Problem("error", cause, remedy, table.cell(line, found.slots[0]))
        elif isinstance(name, str | float) and as_text(name):
            notes = [
                "" if slot is None else as_text(lines[line][slot]) for slot in (table.description_slot, table.unit_slot)
            ]
            table.add(Series(as_text(name), line, cells, notes[0], notes[1], objection))
    return table


def _find_free_slots(table: Table, lines: Lines, first_period: int) -> None:
    """Description and unit go by their headers, else they are the first two columns of text in the free area."""
    header = lines[table.header_line]
    free = [slot for slot in range(first_period) if slot != table.code_slot]
    described = [slot for name in _DESCRIPTION_HEADERS for slot in free if word(header[slot]) == name]
    units = [slot for slot in free if word(header[slot]) in _UNIT_HEADERS]
    body = lines[table.header_line + 1 : table.header_line + SEARCHED_LINES]
    others = [slot for slot in free if slot not in described + units and any(is_name(cells[slot]) for cells in body)]
    if table.sideways:
        others = []  # a title is as likely as a description there
    table.description_slot = next(iter(described + others), None)
    spare = [slot for slot in others if slot != table.description_slot and not described]
    table.unit_slot = next(iter(units + spare), None)


def read_cases(grid: Grid) -> Table:
    """A header row of names, then a row for each case. Titles above and notes below are passed over."""
    top = grid.rows[:SEARCHED_LINES]
    first_data = next((row for row, cells in enumerate(top) if any(map(is_number, cells)) and _filled(cells) > 1), 1)
    widest = max(map(_filled, top), default=0)
    # The header is the first row of names that is about as wide as the table.
    wide = [row for row, cells in enumerate(top) if sum(map(is_name, cells)) > widest / 2]
    header = next(iter(wide), max(first_data - 1, 0))
    if not grid.rows or not any(map(is_name, grid.rows[header])):
        raise SeeError(
            f"No table was found on the {grid.name} sheet.",
            "Type a row with Code and then three or more periods, and a row for each series under it; "
            "or a row of names, and a row for each case.",
            grid.cell(0, 0),
        )
    names = grid.rows[header]
    columns = [column for column, name in enumerate(names) if as_text(name)]
    pick = itemgetter(*columns, columns[0])
    blank = (None,) * (len(columns) + 1)
    rows = [row for row in range(header + 1, grid.height) if pick(grid.rows[row]) not in (blank, pick(names))]
    if len(columns) > 1:
        rows = [row for row in rows if not _is_note(pick(grid.rows[row])[:-1])]
    table = Table(grid, None, True, columns[0], header, rows)
    for column, cells in zip(columns, zip(*(pick(grid.rows[row]) for row in rows))):
        table.add(Series(as_text(names[column]), column, cells))
    return table


def _filled(cells: Sequence[Value]) -> int:
    return sum(cell is not None for cell in cells)


def _is_note(cells: Sequence[Value]) -> bool:
    """A heading or footnote: one text alone on its row, in the first column."""
    return cells[1] is None and _filled(cells) == 1 and is_name(cells[0])
