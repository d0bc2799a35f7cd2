"""A table of named series, over time or over cases."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from see_addin.cells import Cell, ErrorValue, Grid, Value, as_text, key_of
from see_addin.expressions.evaluate import Column
from see_addin.periods import Axis
from see_addin.problems import Problem
from see_addin.tables.axes import is_name
from see_addin.tables.numbers import is_missing, is_number, read_numbers

MOST_FAULTS_SHOWN = 10


@dataclass
class Series:
    """``line`` is its row on the sheet, or its column if the table stands sideways."""

    name: str
    line: int
    cells: Sequence[Value]  # one for each period or case
    description: str = ""
    unit: str = ""
    objection: Problem | None = None  # an error only if the model uses the series


@dataclass
class Table:
    """Series lie along *lines* and periods or cases along *slots*: rows and columns, or sideways the reverse.

    ``slots`` has one for each period, None in a hole. A case table is sideways and has no axis.
    """

    grid: Grid
    axis: Axis | None
    sideways: bool
    header_line: int
    code_slot: int
    slots: Sequence[int | None]
    series: dict[str, Series] = field(default_factory=dict)
    description_slot: int | None = None
    unit_slot: int | None = None
    dash: str | None = None
    uncalculated_remedy: str = ""
    _read: dict[str, tuple[Column, list[Problem]]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.slots)

    def cell(self, line: int, slot: int) -> Cell:
        return Cell(self.grid.name, slot, line) if self.sideways else Cell(self.grid.name, line, slot)

    def cell_of(self, key: str, position: int | None = None) -> Cell | None:
        """Where a series has one of its values or, failing that, its name."""
        if key not in self.series:
            return None
        slot = None if position is None else self.slots[position]
        return self.cell(self.series[key].line, self.code_slot if slot is None else slot)

    def describe(self, positions: Sequence[int] | Column) -> str:
        """Periods by name, or cases by their rows."""
        if self.axis:
            return self.axis.describe(list(positions))
        rows = [(self.slots[position] or 0) + 1 for position in positions]
        return ("row " if len(rows) == 1 else "rows ") + Axis("serial", 0, 0).describe(rows)

    def read(self, key: str) -> tuple[Column, list[Problem]]:
        """A series as numbers, or a case table's all-text column as labels, and what is wrong with it."""
        if key not in self._read:
            series = self.series[key]
            textual = not self.axis and not any(isinstance(cell, float) for cell in series.cells)
            distinct = set(series.cells) if textual else set()
            if any(map(is_name, distinct)) and not any(map(is_number, distinct)):
                self._read[key] = self.read_labels(key)
            else:
                self._read[key] = self._as_numbers(key, series.cells)
        return self._read[key]

    def read_labels(self, key: str) -> tuple[Column, list[Problem]]:
        """Any series as labels. Spellings that differ in case or spaces take the first one's form."""
        cells = self.series[key].cells
        spellings: dict[str, str] = {}
        labels: dict[Value, str | None] = {}
        for cell in dict.fromkeys(cells):
            blank = is_missing(cell) or isinstance(cell, ErrorValue)
            labels[cell] = None if blank else spellings.setdefault(key_of(as_text(cell)), as_text(cell))
        errors = [cell if isinstance(cell, ErrorValue) else None for cell in cells]
        return np.array([labels[cell] for cell in cells], object), self._as_numbers(key, errors)[1]

    def _as_numbers(self, key: str, cells: Sequence[Value]) -> tuple[Column, list[Problem]]:
        series = self.series[key]
        values, faults = read_numbers(cells, self.dash, self.uncalculated_remedy)
        problems = [series.objection] if series.objection else []
        for number, fault in enumerate(faults[:MOST_FAULTS_SHOWN], 1):
            more = f" So do {len(faults) - number:,} more of its cells." * (number == MOST_FAULTS_SHOWN < len(faults))
            cause = f"{series.name} in {self.describe([fault.position])} holds {fault.cause}.{more}"
            problems.append(Problem("error", cause, fault.remedy, self.cell_of(key, fault.position)))
        return values, problems

    def add_numbers(self, name: str, line: int, values: Column) -> None:
        """A series that has been read already."""
        self.series[key_of(name)] = Series(name, line, values.data)
        self._read[key_of(name)] = values, []

    def add(self, series: Series) -> None:
        """A repeated name is an error when used, unless one of the two is a mere heading."""
        key = key_of(series.name)
        earlier = self.series.get(key)
        if earlier is None or all(cell is None for cell in earlier.cells):
            self.series[key] = series
        elif any(cell is not None for cell in series.cells):
            earlier.objection = Problem(
                "error",
                f"{series.name} stands twice: here and at {self.cell_of(key)}.",
                "Give each series a code of its own.",
                self.cell(series.line, self.code_slot),
            )
