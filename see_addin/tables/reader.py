"""From a sheet's grid to a table."""

from operator import itemgetter

from see_addin.cells import Grid, as_text
from see_addin.periods import shared_kinds
from see_addin.problems import Problem, Problems
from see_addin.tables.axes import CODE_HEADERS, SEARCHED_LINES, Found, Lines, is_name, word
from see_addin.tables.axis_across import along_row, extend, under_headers
from see_addin.tables.axis_down import down_column
from see_addin.tables.cases import read_cases
from see_addin.tables.second_axes import is_aligned, is_an_axis, refuse_other_codes
from see_addin.tables.table import Series, Table

_DESCRIPTION_HEADERS = ("description", "series name", "indicator name", "name", "variable", "label", "item")
_UNIT_HEADERS = ("unit", "units")


def read_table(grid: Grid, problems: Problems) -> Table:
    """Series over time if the sheet has a time axis, else a table of cases."""
    found = _find_axis(grid, problems)
    return _read_series(grid, found) if found else read_cases(grid, problems)


def _find_axis(grid: Grid, problems: Problems) -> Found | None:
    """An axis with a code header is preferred, then one down a headed column, then the topmost along a row."""
    across = [found for line in range(min(grid.height, SEARCHED_LINES)) if (found := along_row(grid.rows, line))]
    across.sort(key=lambda found: shared_kinds(found.labels) == ["serial"])  # they may only number the columns
    headed = [found for found in across if word(grid.at(found.header_line, found.code_slot)) in CODE_HEADERS]
    found = headed[0] if headed else down_column(grid)
    if found is None:
        found = next((found for found in across if not under_headers(grid, found)), None)
    return found and (found if found.sideways else extend(grid, grid.rows, found, problems))


def _read_series(grid: Grid, found: Found) -> Table:
    axis, slots = found.axis(grid)
    lines: Lines = list(zip(*grid.rows)) if found.sideways else grid.rows
    table = Table(grid, axis, found.sideways, found.header_line, found.code_slot, slots)
    _find_free_slots(table, lines, found.slots[0])
    pick = itemgetter(*(-1 if slot is None else slot for slot in slots))
    objection, filled = None, found.header_line
    for line in range(0 if found.sideways else found.header_line + 1, len(lines)):
        name, cells = lines[line][found.code_slot], pick([*lines[line], None])
        if line == found.header_line or (name is None and not any(cells)):
            continue
        after_gap, filled = line > filled + 1, line
        if is_an_axis(name, cells, axis, after_gap):
            cause = "This second time axis differs from the first, so the series after it would be misread."
            remedy = "Put all series in one table, with each period once."
            problem = Problem("error", cause, remedy, table.cell(line, found.slots[0]))
            objection = None if is_aligned(cells, axis) else problem
            if word(name) in CODE_HEADERS[:-1]:
                continue
        if isinstance(name, str | float) and as_text(name):
            slots_of_notes = table.description_slot, table.unit_slot
            description, unit = ("" if slot is None else as_text(lines[line][slot]) for slot in slots_of_notes)
            table.add(Series(as_text(name), line, cells, description, unit, objection))
    refuse_other_codes(table, lines, found)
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
