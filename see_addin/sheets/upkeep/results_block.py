"""Our block of statistics on the model sheet, found again wherever the user's edits have moved it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count, pairwise

from see_addin.cells import Area, Grid, Value
from see_addin.content import OUT_OF_DATE
from see_addin.sheets.outputs.statistics import COLUMNS
from see_addin.sheets.upkeep.fingerprint import of_value

HEADERS = list(COLUMNS)
STATUS = "Results of the last run."


@dataclass
class Block:
    typed: Grid  # the sheet without our cells
    header_row: int
    height: int  # of the sheet with them
    columns: list[int]  # those that our cells stand in; none before the first run
    status: tuple[int, int] | None = None
    unrecorded: bool = False  # found by its headers alone, so it may hide notes of the user's

    def place(self, rows: Iterable[int]) -> tuple[int, tuple[int, int]]:
        """The first column of a block for these rows, and its status cell. It stays put unless it would cover
        something of the user's."""
        typed, row = self.typed, self.header_row
        needed = {row, *rows}
        filled = {column for line in needed for column, cell in enumerate(typed.rows[line]) if cell is not None}
        filled |= {column for line, column in typed.formulas if line in needed}
        column = self.columns[0] if self.columns else 0
        if not self.columns or filled & set(range(column, column + len(HEADERS))):
            column = max(column for cells in typed.rows for column, cell in enumerate(cells) if cell is not None) + 2
        places = chain([(row - 1, column)] * (row > 0), ((row, beside) for beside in count(column + len(HEADERS))))
        return column, next(place for place in places if typed.at(*place) is None and place not in typed.formulas)

    def areas(self) -> list[Area]:
        """Our columns, less the cells that the user has typed in."""
        areas = [Area(*self.status, self.status[0] + 1, self.status[1] + 1)] if self.status else []
        for column in self.columns:
            rows = range(self.header_row, self.height)
            typed = [
                row for row in rows if self.typed.at(row, column) is not None or (row, column) in self.typed.formulas
            ]
            edges = pairwise([rows.start - 1, *typed, rows.stop])
            areas += [Area(above + 1, column, below, column + 1) for above, below in edges if below > above + 1]
        return areas


def is_status(grid: Grid, row: int, column: int, message: str) -> bool:
    value = grid.at(row, column)
    stale = isinstance(value, str) and value.startswith(OUT_OF_DATE)
    return stale or value == message or OUT_OF_DATE in grid.formulas.get((row, column), "")


def tokens_of(cells: Iterable[Value]) -> list[str]:
    """A token for each value in one row of the block, and one for them all together."""
    tokens = [of_value(cell) for cell in cells if cell is not None]
    return [*tokens, of_value("".join(tokens))]


def _our_headers(grid: Grid, header_row: int, y_column: int, recorded: bool) -> dict[int, int]:
    """The column of each of our headers that is still there, by its place in the block."""
    header = enumerate(grid.rows[header_row])
    matches = [(column, HEADERS.index(str(cell))) for column, cell in header if column > y_column and cell in HEADERS]
    if not matches:
        return {}
    start, agreeing = Counter(column - place for column, place in matches).most_common(1)[0]
    # Columns inserted or deleted inside the block shift its headers a little.
    near = {place: column for column, place in sorted(matches, key=lambda match: -abs(match[0] - match[1] - start))}
    return near if (agreeing > 1 or 0 in near if recorded else agreeing > 2 and len(near) > 5) else {}


def _headless_start(grid: Grid, header_row: int, y_column: int, tokens: set[str]) -> int | None:
    """Where our equations stand, though their headers have been cleared, or reworded beside our status cell."""
    found = Counter(
        column
        for cells in grid.rows[header_row + 1 :]
        for column, cell in enumerate(cells[y_column + 1 :], y_column + 1)
        if cells[y_column] is not None and isinstance(cell, str) and " = " in cell and of_value(cell) in tokens
    )
    for start, _ in found.most_common():
        end = start + len(HEADERS)
        cleared = {None, *HEADERS}.issuperset(grid.rows[header_row][start:end])
        if cleared or any(is_status(grid, *place, STATUS) for place in ((header_row - 1, start), (header_row, end))):
            return start
    return None


def find_block(grid: Grid, header_row: int, y_column: int, tokens: set[str] | None) -> Block:
    """A cell is ours if it stands in our columns, beside an equation, and holds a value that we wrote.

    So is a whole row of ours whose equation has been cleared, unless it is the user's copy of another.
    """
    near = _our_headers(grid, header_row, y_column, tokens is not None)
    if not near and tokens and (start := _headless_start(grid, header_row, y_column, tokens)):
        near = dict(enumerate(range(start, start + len(HEADERS))))
    if not near:
        return Block(grid, header_row, grid.height, [])
    first, last, headed = min(near), max(near), set(near.values())
    columns = range(max(near[first] - first, y_column + 1), min(near[last] + len(HEADERS) - last, grid.width))
    rows: list[list[Value]] = [list(cells) for cells in grid.rows]
    found = {row: tokens_of(rows[row][columns.start : columns.stop]) for row in range(header_row, grid.height)}
    beside_equations = {own[-1] for row, own in found.items() if rows[row][y_column] is not None}
    for row, own in found.items():
        cells = rows[row]
        if tokens is not None and cells[y_column] is None and (own[-1] not in tokens or own[-1] in beside_equations):
            continue
        for column, token in zip([column for column in columns if cells[column] is not None], own):
            ours = column in headed if tokens is None else token in tokens
            if ours and (row, column) not in grid.formulas and (column in headed or row > header_row):
                cells[column] = None
    places = [(row, column) for row in range(header_row + 1) for column in range(columns[0], grid.width)]
    status = next((place for place in places if is_status(grid, *place, STATUS)), None)
    if status:
        rows[status[0]][status[1]] = None
    while rows and not any(cell is not None for cell in rows[-1]):
        rows.pop()
    typed = Grid(grid.name, rows, {place: text for place, text in grid.formulas.items() if place != status})
    return Block(typed, header_row, grid.height, list(columns), status, unrecorded=tokens is None)
