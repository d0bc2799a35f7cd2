"""Which cells each of the user's own Excel formulas can read."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from see_addin.areas import WHOLE_SHEET, widened
from see_addin.cells import Area, Cell, as_text
from see_addin.references import areas_named, calls, names_used, table_columns_named
from see_addin.tables.axes import SEARCHED_LINES

if TYPE_CHECKING:
    from see_addin.books.base import Book

Reach = tuple[str, Area]  # a sheet, and an area of it


class Precedents:
    """Formulas are not calculated, so where a place is only known by calculating, all that it could be is given."""

    def __init__(self, book: "Book", data_sheet: str) -> None:
        self._book, self._data_sheet = book, data_sheet
        self._sheets = {name.lower(): name for name in book.sheet_names()}
        self._grid = cache(lambda sheet: book.read(sheet, formulas=True))
        self._headers = cache(self._find_headers)
        self._named: dict[tuple[str, str, str], set[Reach]] = {}

    def on(self, sheet: str) -> Iterator[tuple[Cell, str, Area]]:
        """The cell of each formula on the sheet, with a sheet and an area that it reads."""
        grid = self._grid(sheet)
        for place, formula in grid.formulas.items():
            cell = grid.cell(*place)
            yield from ((cell, source, area) for source, area in self._reach(formula, sheet))

    def _reach(self, formula: str, sheet: str, floating: bool = False) -> Iterator[Reach]:
        for named, area in areas_named(formula, sheet, floating):
            if source := self._sheets.get(named.lower()):
                yield source, area
        for owner, name in names_used(formula):
            yield from self._of_name(owner.lower(), name.lower(), sheet)
        for table, ends in table_columns_named(formula):
            yield self._of_table(self._tables.get(table.lower(), sheet) if table else sheet, ends)
        for arguments in calls(formula, "OFFSET"):
            start, down, across, height, width = [*arguments, "", "", "", ""][:5]
            moves = (
                down not in ("", "0") or height not in ("", "1"),
                across not in ("", "0") or width not in ("", "1"),
            )
            yield from ((source, widened(area, *moves)) for source, area in self._reach(start, sheet, floating))
        for text, *_ in calls(formula, "INDIRECT"):
            yield from ((source, WHOLE_SHEET) for source in self._spelled_in(text, sheet) or [self._data_sheet])

    @cached_property
    def _names(self) -> dict[tuple[str, str], str]:
        return {(owner.lower(), name.lower()): formula for (owner, name), formula in self._book.names().items()}

    @cached_property
    def _tables(self) -> dict[str, str]:
        return {name.lower(): sheet for name, sheet in self._book.tables().items()}

    def _of_name(self, owner: str, name: str, sheet: str) -> set[Reach]:
        """A sheet's own name hides the workbook's."""
        key = (owner, name, sheet)
        if key not in self._named:
            self._named[key] = found = set()  # first, as a name may refer to itself
            if formula := self._names.get((owner or sheet.lower(), name)) or self._names.get(("", name)):
                found.update(list(self._reach(formula, sheet, floating=True)))
            elif name in self._tables:
                found.add((self._tables[name], WHOLE_SHEET))
        return self._named[key]

    def _of_table(self, sheet: str, ends: list[str]) -> Reach:
        """Its columns are found by their headers."""
        if not ends or any(end.lower() not in self._headers(sheet) for end in ends):
            return sheet, WHOLE_SHEET
        columns = [column for end in ends for column in self._headers(sheet)[end.lower()]]
        return sheet, WHOLE_SHEET._replace(left=min(columns), right=max(columns) + 1)

    def _find_headers(self, sheet: str) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for cells in self._grid(sheet).rows[:SEARCHED_LINES]:
            for column, cell in enumerate(cells):
                if type(cell) is str:
                    columns.setdefault(cell.lower(), []).append(column)
        return columns

    def _spelled_in(self, text: str, sheet: str) -> list[str]:
        """The sheets that an address put together by a formula names, in that formula or in a cell that it reads."""
        cells = (self._grid(source).at(area.top, area.left) for source, area in self._reach(text, sheet))
        pieces = [*text.split('"')[1::2], *map(as_text, cells)]
        named = {piece.rpartition("!")[0].strip("'").lower() or piece.lower() for piece in pieces}
        return [self._sheets[name] for name in named & self._sheets.keys()] if "!" in "".join(pieces) else []
