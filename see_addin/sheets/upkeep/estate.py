"""Which sheets are ours to replace, and keeping whatever is the user's."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import count
from typing import TYPE_CHECKING

from see_addin.cells import NOT_AVAILABLE, Area, Cell, Grid, key_of
from see_addin.content import OUT_OF_DATE, Changes, Run, SheetChange
from see_addin.problems import Problems
from see_addin.sheets.names import LONGEST_NAME, STATE, find_sheet
from see_addin.sheets.page import NOTE, Page
from see_addin.sheets.upkeep import fingerprint
from see_addin.sheets.upkeep.records import Records, SheetRecord, read_records
from see_addin.sheets.upkeep.results_block import is_status

if TYPE_CHECKING:
    from collections.abc import Callable

    from see_addin.books.base import Book

_STATUS_ROWS = 30


@dataclass
class _Earlier:
    grid: Grid
    record: SheetRecord | None
    status: tuple[int, int] | None

    @property
    def ours(self) -> bool:
        return self.record is not None or self.status is not None

    @cached_property
    def untouched(self) -> bool:
        record = self.record
        if record is None or (self.status and list(self.status)) != record.status:
            return False
        return fingerprint.of_grid(self.grid, Area(0, 0, *record.size), self.status) == record.digest


class Estate:
    """Gathers the changes of one run. Nothing is written until they are applied together."""

    def __init__(self, book: "Book", problems: Problems) -> None:
        self.book, self.problems = book, problems
        self.names = book.sheet_names()
        self.changes = Changes()
        self._by_key = cache(self._read)
        self.state_name, self.state_area, self.records = STATE, Area(0, 0, 1, 1), Records()
        if name := find_sheet(STATE, self.names):
            grid = book.read(name)
            if records := read_records(grid):
                self.state_name, self.state_area, self.records = name, Area(0, 0, grid.height, grid.width), records
            else:
                self._set_aside(name)

    def _earlier(self, name: str) -> _Earlier | None:
        return self._by_key(key_of(name))

    def _read(self, name: str) -> _Earlier | None:
        if not (found := find_sheet(name, self.names)):
            return None
        grid, record = self.book.read(found, formulas=True), self.records.sheets.get(key_of(name))
        places = [(row, column) for row in range(min(grid.height, _STATUS_ROWS)) for column in range(grid.width)]
        if record:
            places = [(record.status[0], record.status[1]), *places] if record.status else []
        else:  # a formula of ours shows that the sheet is, although its record is lost
            places = [
                place
                for place in places
                if STATE in grid.formulas.get(place, "") or "#REF!" in grid.formulas.get(place, "")
            ]
        message = record.message if record else OUT_OF_DATE
        return _Earlier(grid, record, next((place for place in places if is_status(grid, *place, message)), None))

    def earlier(self, name: str) -> Grid | None:
        """Our sheet of that name as it now stands, with the status cell as we wrote it."""
        earlier = self._earlier(name)
        if earlier is None or not earlier.ours:
            return None
        if earlier.status and earlier.record:
            earlier.grid.rows[earlier.status[0]][earlier.status[1]] = earlier.record.message
        return earlier.grid

    def status_of(self, name: str) -> Cell | None:
        earlier = self._earlier(name)
        return Cell(earlier.grid.name, *earlier.status) if earlier and earlier.status else None

    def in_use(self, name: str) -> "Callable[[], bool]":
        """Asked only if it matters, as the answer takes a look at the whole workbook."""
        ours = [
            sheet
            for sheet in self.names
            if key_of(sheet) in (*self.records.sheets, STATE) and key_of(sheet) != key_of(name)
        ]
        return cache(partial(self._in_use, find_sheet(name, self.names) or name, ours))

    def _in_use(self, name: str, ours: list[str]) -> bool:
        # The user's own cells on a sheet of ours may refer to it, too.
        return self.book.in_use(
            name, [sheet for sheet in ours if sheet == self.state_name or self._is_only_ours(sheet)]
        )

    def _is_only_ours(self, name: str) -> bool:
        earlier = self._earlier(name)
        return (
            earlier is not None
            and earlier.untouched
            and not self._has_additions(earlier, earlier.grid.height, earlier.grid.width)
        )

    @staticmethod
    def _has_additions(earlier: _Earlier, height: int, width: int) -> bool:
        """Whether the user has typed beside or below our cells, within this size."""
        assert earlier.record
        rows, columns = earlier.record.size
        beside = (
            cell
            for row, cells in enumerate(earlier.grid.rows[:height])
            for cell in cells[columns * (row < rows) : width]
        )
        formulas = (
            row < height and column < width and (row >= rows or column >= columns)
            for row, column in earlier.grid.formulas
        )
        return any(cell is not None for cell in beside) or any(formulas)

    def make_room(self, page: Page) -> None:
        """Arrange for the page to replace what stands under its name, keeping anything of the user's."""
        change, earlier = page.change, self._earlier(page.change.name)
        if earlier is None:
            return
        grid = earlier.grid
        if not earlier.ours and (grid.rows or grid.formulas or self.in_use(grid.name)()):
            self._set_aside(grid.name)
            return
        change.name = grid.name
        if earlier.record and earlier.untouched and not self._has_additions(earlier, *page.size):
            change.clear = [Area(0, 0, *earlier.record.size)]
        elif earlier.ours:
            self._keep_copy(earlier)
            rows, columns = zip((grid.height - 1, grid.width - 1), *grid.formulas, (0, 0))
            change.clear = [Area(0, 0, max(rows) + 1, max(columns) + 1)]

    def add(self, page: Page) -> None:
        """Write the page, and record it for the next run. Its status cell goes in after this."""
        if not self.book.keeps_formulas:
            page.change.runs = [run._replace(formulas=None) for run in page.change.runs]
        status, digest = page.status and list(page.status), fingerprint.of_runs(page.change.runs)
        self.records.sheets[key_of(page.change.name)] = SheetRecord(
            list(page.size), digest, status, page.message, sorted(page.stored)
        )
        self.changes.sheets.append(page.change)

    def retire(self, name: str) -> None:
        """Remove a sheet that this run no longer makes or, if the user has built on it, leave #N/A in its cells."""
        earlier = self._earlier(name)
        if earlier is None:
            del self.records.sheets[name]
        elif self._is_only_ours(name) and not self.in_use(name)():
            self.changes.deletions.append(earlier.grid.name)
            del self.records.sheets[name]
        else:
            grid = earlier.grid
            page = Page(
                SheetChange(grid.name, charts=[]),
                earlier.status,
                f"{OUT_OF_DATE}: the model no longer makes this sheet.",
            )
            rows, columns = earlier.record.size if earlier.record and earlier.untouched else (grid.height, grid.width)
            for row, cells in enumerate(grid.rows[:rows]):
                for column, cell in enumerate(cells[:columns]):
                    if cell is not None and (row, column) != earlier.status:
                        is_label = (isinstance(cell, str) and (row, column) not in grid.formulas) or self._heads(
                            grid, row, column
                        )
                        page.put(
                            row, column, [cell if is_label else NOT_AVAILABLE], NOTE, None if is_label else ["NA()"]
                        )
            self.make_room(page)
            self.add(page)
            if page.status:
                page.put(*page.status, [page.message], NOTE)
        self.records.sources.pop(name, None)

    @staticmethod
    def _heads(grid: Grid, row: int, column: int) -> bool:
        """Whether a number is a year in a simulation sheet's header, by which a later run finds its column."""
        return "Forecast growth" in (*grid.rows[row][column:], *(cells[column] for cells in grid.rows[-4:]))

    def _free_name(self, name: str) -> str:
        taken = {
            key_of(sheet) for sheet in (*self.names, *self.changes.renames.values(), *self.changes.copies.values())
        }
        names = (f"{name[: LONGEST_NAME - 11].strip()} (kept{f' {number}' * (number > 1)})" for number in count(1))
        return next(free for free in names if key_of(free) not in taken)

    def _set_aside(self, name: str) -> None:
        self.changes.renames[name] = kept = self._free_name(name)
        self.problems.note(
            f"Your own sheet {name} is now named {kept}, as a run writes a sheet of that name.", cell=Cell(kept, 0, 0)
        )

    def copy(self, name: str, reason: str) -> str:
        self.changes.copies[name] = kept = self._free_name(name)
        self.problems.note(
            f"The {name} sheet {reason}, so it is kept as {kept}.",
            "Delete the copy when you are done with it.",
            Cell(kept, 0, 0),
        )
        return kept

    def _keep_copy(self, earlier: _Earlier) -> None:
        kept = self.copy(earlier.grid.name, "had cells that you typed or changed")
        if earlier.status:
            run = Run(*earlier.status, [f"{OUT_OF_DATE}: a kept copy, which no run updates."], NOTE)
            self.changes.sheets.append(SheetChange(kept, runs=[run]))
