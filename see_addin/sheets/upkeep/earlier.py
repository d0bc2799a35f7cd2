"""A sheet that stands under one of our names: is it ours, and what has the user done to it?"""

from see_addin.cells import NOT_AVAILABLE, Area, Grid
from see_addin.content import OUT_OF_DATE, SheetChange
from see_addin.sheets.names import STATE
from see_addin.sheets.outputs.layout import TAIL
from see_addin.sheets.page import NOTE, Page
from see_addin.sheets.upkeep import fingerprint
from see_addin.sheets.upkeep.records import SheetRecord
from see_addin.sheets.upkeep.results_block import is_status

_STATUS_ROWS = 30


class Earlier:
    """``grid`` has the sheet's values, with the status cell as we wrote it."""

    def __init__(self, grid: Grid, record: SheetRecord | None) -> None:
        self.name, self.record = grid.name, record
        self.status = _find_status(grid, record)
        rows, columns = zip((grid.height - 1, grid.width - 1), *grid.formulas)
        self.extent = Area(0, 0, max(rows) + 1, max(columns) + 1)
        #: Whether our own cells are as we left them, and where the user has typed beside or below them.
        self.untouched = False
        self.additions: list[tuple[int, int]] = []
        if record and (self.status and list(self.status)) == record.status:
            self.untouched = fingerprint.of_grid(grid, Area(0, 0, *record.size), self.status) == record.digest
            self.additions = _beyond(grid, *record.size)
        self.ours = self.untouched or bool(self.status or (record and any(record.mark in row for row in grid.rows)))
        if record and self.status:
            grid.rows[self.status[0]][self.status[1]] = record.message
        self.grid = Grid(grid.name, grid.rows)

    @property
    def is_only_ours(self) -> bool:
        return self.untouched and not self.additions

    def gives_way_to(self, page: Page) -> bool:
        """Whether the page can be written without covering anything of the user's."""
        height, width = page.size if self.additions else (0, 0)
        return self.untouched and not any(row < height and column < width for row, column in self.additions)

    def emptied(self) -> Page:
        """The sheet with #N/A for its numbers. The periods of a simulation stay, for a later run to find."""
        page = Page(SheetChange(self.name, charts=[]), self.status, f"{OUT_OF_DATE}: this sheet is no longer made.")
        rows = self.grid.rows
        # The header is the row, or on a sheet that stands sideways the column, with all the last headers in it.
        ends = [(row, cells.index(TAIL[-1])) for row, cells in enumerate(rows) if TAIL[-1] in cells]
        header = [(row, None) if TAIL[0] in rows[row] else (None, column) for row, column in ends]
        height, width = self.record.size if self.record and self.untouched else (None, None)
        for row, cells in enumerate(rows[:height]):
            for column, cell in enumerate(cells[:width]):
                if cell is not None and (row, column) != self.status:
                    period = any(row == line or column == slot for line, slot in header)
                    label = period or isinstance(cell, str)
                    page.put(row, column, [cell if label else NOT_AVAILABLE], NOTE, None if label else ["NA()"])
        return page


def _find_status(grid: Grid, record: SheetRecord | None) -> tuple[int, int] | None:
    places = [(row, column) for row in range(min(grid.height, _STATUS_ROWS)) for column in range(grid.width)]
    if record:
        places = [(record.status[0], record.status[1]), *places] if record.status else []
    else:  # a formula of ours shows that the sheet is, although its record is lost
        places = [place for place in places if any(sign in grid.formulas.get(place, "") for sign in (STATE, "#REF!"))]
    return next((place for place in places if is_status(grid, *place, record.message if record else OUT_OF_DATE)), None)


def _beyond(grid: Grid, height: int, width: int) -> list[tuple[int, int]]:
    values = [
        (row, column)
        for row, cells in enumerate(grid.rows)
        for column in range(width if row < height else 0, len(cells))
        if cells[column] is not None
    ]
    return values + [(row, column) for row, column in grid.formulas if row >= height or column >= width]
