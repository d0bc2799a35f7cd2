"""Formulas that notice an edit to the inputs, by comparing them with a copy on the see.state sheet."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from see_addin.cells import MAX_COLUMNS, MAX_ROWS, UNCALCULATED, Area, ErrorValue, Grid, Value, sheet_prefix
from see_addin.content import Run
from see_addin.sheets.outputs.cases import copied
from see_addin.tables.table import Table

# An edit from one number to another is harmless where a period's mark and a series' mark add up to over 1.
_STORED, _LIVE, _UNUSED = 0.0, 1.0, 2.0


@dataclass
class Watch:
    """An area of inputs. With ``series``, it is the time table, whose assumptions may change freely."""

    grid: Grid
    area: Area
    series: Table | None = None

    def __post_init__(self) -> None:
        self.area = self.area._replace(bottom=min(self.area.bottom, MAX_ROWS), right=min(self.area.right, MAX_COLUMNS))

    @classmethod
    def of_table(cls, table: Table) -> list["Watch"]:
        grid = table.grid
        if not table.axis:
            below = Area(grid.height, 0, grid.height + 1, grid.width)
            return [cls(grid, Area(table.code_slot, 0, grid.height, grid.width)), cls(grid, below)]
        lines = [table.header_line, *(series.line for series in table.series.values())]
        end = max(slot or 0 for slot in table.slots) + 1

        def area(first_line: int, first_slot: int, last_line: int, last_slot: int) -> Area:
            (_, top, left), (_, bottom, right) = table.cell(first_line, first_slot), table.cell(last_line, last_slot)
            return Area(top, left, bottom + 1, right + 1)

        next_period = area(table.header_line, end, table.header_line, end)
        return [cls(grid, area(min(lines), table.code_slot, max(lines), end - 1), table), cls(grid, next_period)]

    @property
    def rows(self) -> list[list[Value]]:
        return [cells[self.area.left : self.area.right] for cells in self.grid.rows[self.area.top : self.area.bottom]]


class Watcher:
    """Lays copies out from ``row`` down. ``mirrors`` names the output sheets that already copy an input sheet."""

    def __init__(self, row: int, mirrors: Mapping[str, str], used: Collection[str], last_actual: int | None) -> None:
        self.row, self.mirrors, self.used, self.last_actual = row, mirrors, used, last_actual
        self.runs: list[Run] = []

    def tests(self, watch: Watch, stored_sets: Sequence[frozenset[str]]) -> list[str]:
        """For each set of series behind stored values, a formula for how many cells have changed."""
        area, rows = watch.area, watch.rows
        height, width = area.bottom - area.top, area.right - area.left
        now, top = sheet_prefix(watch.grid.name) + str(area), self.row
        if watch.grid.name in self.mirrors and rows:
            then = sheet_prefix(self.mirrors[watch.grid.name]) + str(area)
        else:
            then = str(Area(top, 0, top + height, width))
            self.runs += [
                Run(row, 0, copied(cells)) for row, cells in enumerate(rows, top) if any(c is not None for c in cells)
            ]
            self.row += height + len(stored_sets) + 1
        # The division makes an error of any difference, so that errors in the cells need no array formula.
        changed = f"1-ISNUMBER(1/(({now}={then})*(ISNUMBER({now})=ISNUMBER({then}))))"
        errors = {
            cell for cells in rows if ErrorValue in set(map(type, cells)) for cell in cells if type(cell) is ErrorValue
        }
        if errors:
            changed = f'({changed}-ISERROR({now})*(LEFT({then},1)="#"))*({then}<>"{UNCALCULATED}")'
        if watch.series is None or self.last_actual is None:
            return [f"SUMPRODUCT({changed})"] * len(stored_sets)
        table = watch.series
        _, first_line, first_slot = table.cell(area.top, area.left)
        lines, slots = (width, height) if table.sideways else (height, width)
        future = set(table.slots[self.last_actual + 1 :])
        periods = self._vector(
            [float(first_slot + slot in future) for slot in range(slots)], not table.sideways, top, height, width, 0
        )
        tests = []
        for number, stored in enumerate(stored_sets):
            marks = {
                s.line: _STORED if key in stored else _LIVE if key in self.used else _UNUSED
                for key, s in table.series.items()
            }
            marks[table.header_line] = _STORED
            series = self._vector(
                [marks.get(first_line + line, _UNUSED) for line in range(lines)],
                table.sideways,
                top,
                height,
                width,
                number,
            )
            tests.append(f"SUMPRODUCT(({changed})*(1-({periods}+{series}>1)*ISNUMBER({now})*ISNUMBER({then})))")
        return tests

    def _vector(self, marks: list[float], across: bool, top: int, height: int, width: int, number: int) -> Area:
        """Put marks under a copy, or beside it."""
        if across:
            self.runs.append(Run(top + height + number, 0, marks))
            return Area(top + height + number, 0, top + height + number + 1, width)
        self.runs += [Run(row, width + number, [mark]) for row, mark in enumerate(marks, top)]
        return Area(top, width + number, top + height, width + number + 1)
