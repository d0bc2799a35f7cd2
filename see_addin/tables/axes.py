"""Finding the time axis on a sheet, along a row or down a column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from see_addin.cells import UNCALCULATED, Cell, ErrorValue, Grid, Value, as_text, key_of
from see_addin.periods import Axis, read_axis, readings, shared_kinds
from see_addin.problems import Problems, SeeError
from see_addin.tables.numbers import is_missing, is_number

CODE_HEADERS = ("code", "code name", "series code", "indicator code", "variable code", "time")
PERIOD_HEADERS = {
    *("year", "years", "yr", "fy", "fiscal year", "calendar year", "period", "periods", "time", "time period"),
    *("date", "dates", "day", "month", "quarter", "yyyymm", "observation_date", "code", "code name"),
    *("año", "ano", "année", "jahr", "tahun", "năm", "ปี", "ปี พ.ศ.", "พ.ศ.", "年", "年度", "年份", "연도"),
}
SEARCHED_LINES = 200

Lines = Sequence[Sequence[Value]]


@dataclass
class Found:
    """An axis on line ``header_line``, whose ``labels`` stand in ``slots``."""

    sideways: bool
    header_line: int
    code_slot: int
    slots: list[int]
    labels: list[Value]

    def cell(self, grid: Grid, slot: int) -> Cell:
        return grid.cell(slot, self.header_line) if self.sideways else grid.cell(self.header_line, slot)

    def axis(self, grid: Grid) -> tuple[Axis, list[int | None]]:
        """The axis, and the slot of each of its periods."""
        try:
            axis, positions = read_axis(self.labels)
        except SeeError as error:
            raise SeeError(error.problem.cause, error.problem.remedy, self.cell(grid, self.slots[0])) from None
        slots: list[int | None] = [None] * axis.size
        for slot, position in zip(self.slots, positions):
            if (earlier := slots[position]) is not None:
                raise SeeError(
                    f"The period {axis.label(position)} stands twice: here and at {self.cell(grid, earlier)}.",
                    "Keep one of them." + " If these are cases and not periods, rename the header." * self.sideways,
                    self.cell(grid, slot),
                )
            slots[position] = slot
        return axis, slots


def word(value: Value) -> str:
    return key_of(value) if isinstance(value, str) else ""


def is_name(value: Value) -> bool:
    return isinstance(value, str) and not is_missing(value) and not is_number(value)


def find_axis(grid: Grid, problems: Problems) -> Found | None:
    """An axis with a code header is preferred, then one down a headed column, then the topmost along a row."""
    across = [found for line in range(min(grid.height, SEARCHED_LINES)) if (found := along_row(grid.rows, line))]
    headed = [found for found in across if word(grid.at(found.header_line, found.code_slot)) in CODE_HEADERS]
    found = headed[0] if headed else _down_column(grid)
    if found is None:
        found = next((found for found in across if not _under_headers(grid, found)), None)
    return found and (found if found.sideways else _extend(grid, grid.rows, found, problems))


def _first_run(labels: Sequence[Value], start: int) -> list[Value] | None:
    """Three periods in a row. Bare numbers must count up or down by one, or any data would pass."""
    run = list(labels[start : start + 3])
    kinds = shared_kinds(run) if len(run) == 3 else []
    if kinds == ["serial"] and {readings(b)["serial"] - readings(a)["serial"] for a, b in pairwise(run)} - {1}:
        return None
    return run if kinds and len(set(run)) > 1 else None


def along_row(rows: Lines, line: int) -> Found | None:
    """The start of an axis on this row, with a column of names to its left."""
    row = rows[line]
    for start in range(1, min(len(row) - 2, SEARCHED_LINES)):
        if not readings(row[start]) or not (run := _first_run(row, start)):
            continue
        while start > 1 and shared_kinds([row[start - 1], *run]):  # a five-yearly or unsorted beginning
            start -= 1
        headed = [slot for header in CODE_HEADERS for slot in range(start) if word(row[slot]) == header]
        below = rows[line + 1 : line + 1 + SEARCHED_LINES]
        named = [slot for slot in range(start)[::-1] if any(is_name(cells[slot]) for cells in below)]
        if code := headed or named:
            return Found(False, line, code[0], [start], [row[start]])
        return None
    return None


def _under_headers(grid: Grid, found: Found) -> bool:
    """Whether these 'periods' are data in a table whose columns all have names further up."""
    slots = [found.code_slot, *range(found.slots[0], found.slots[0] + 3)]
    return any(len({row[slot] for slot in slots if is_name(row[slot])}) == 4 for row in grid.rows[: found.header_line])


def _extend(grid: Grid, lines: Lines, found: Found, problems: Problems) -> Found:
    """Follow the axis over spacer columns to its end. Values under an unreadable period are an error."""
    header = lines[found.header_line]
    first = found.slots[0]
    kinds = shared_kinds(header[first : first + 3]) or shared_kinds(found.labels)
    if kinds[0] != "serial" and "serial" in kinds:
        kinds.remove("serial")
    for slot in range(first + 1, len(header)):
        reading = readings(header[slot])
        fitting = [kind for kind in kinds if kind in reading]
        if not fitting:
            continue
        skipped = range(found.slots[-1] + 1, slot)
        start, last = (readings(label)[fitting[0]] for label in (found.labels[0], found.labels[-1]))
        if skipped and min(start, last) <= reading[fitting[0]] <= max(start, last):
            break  # another table stands beside this one
        for between in skipped:
            if _holds_numbers(lines, found, between):
                raise _not_a_period(header[between], found.cell(grid, between))
        kinds = fitting
        found.slots.append(slot)
        found.labels.append(header[slot])
    for slot in (first - 1, found.slots[-1] + 1):
        if found.code_slot < slot < len(header):
            _check_edge(grid, lines, found, slot, problems)
    return found


def _not_a_period(label: Value, cell: Cell) -> SeeError:
    shown = "A formula with no stored value" if label == UNCALCULATED else as_text(label) or "A blank"
    cause = f"{shown} stands in the time axis, with values, but is not a period like its neighbours."
    return SeeError(cause, "Type its period, or move its values out of the table.", cell)


def _holds_numbers(lines: Lines, found: Found, slot: int) -> bool:
    named = (cells for cells in lines[found.header_line + 1 :] if cells[found.code_slot] is not None)
    return any(isinstance(cells[slot], float) for cells in named)


def _check_edge(grid: Grid, lines: Lines, found: Found, slot: int, problems: Problems) -> None:
    """A slip in the first or last period would silently shorten the axis."""
    label = lines[found.header_line][slot]
    text = as_text(label)
    leading = slot < found.slots[0] and (is_missing(label) or any(map(str.isdigit, text)))
    if label == UNCALCULATED or ((leading or isinstance(label, ErrorValue)) and _holds_numbers(lines, found, slot)):
        raise _not_a_period(label, found.cell(grid, slot))
    if _is_nearly_a_period(label):
        problems.warn(f"{text} is not read as a period, so the axis stops short of it.", "", found.cell(grid, slot))


def _is_nearly_a_period(label: Value) -> bool:
    return 3 <= sum(map(str.isdigit, text := as_text(label))) <= 5 and len(text) <= 7


def _down_column(grid: Grid) -> Found | None:
    for row, cells in enumerate(grid.rows[:SEARCHED_LINES]):
        names = [column for column, cell in enumerate(cells) if is_name(cell)]
        if not names:
            continue
        headed = [column for column in names if word(cells[column]) in PERIOD_HEADERS and len(names) > 1]
        corner = [names[0] - 1] if names[0] and len(names) > 1 and cells[names[0] - 1] is None else []
        for column in headed + corner:
            found = _column_axis(grid, row, column)
            if found and (column in headed or shared_kinds(found.labels) != ["serial"]):
                return found
    return None


def _column_axis(grid: Grid, row: int, column: int) -> Found | None:
    labels = [cells[column] for cells in grid.rows]
    if word(labels[row]) in ("date", "dates", "day", "month", "quarter", "period"):
        labels = list(map(_as_date, labels))
    start = next((slot for slot in range(row + 1, len(labels)) if readings(labels[slot])), None)
    if start is None or (start > row + 1 and grid.at(row, column) is None):
        return None  # no periods, or the names are further down
    labels = _with_seasons(grid, row, column, labels)
    slots = [slot for slot in range(start, len(labels)) if readings(labels[slot])]
    kind, votes = Counter(next(iter(shared_kinds([labels[slot]]))) for slot in slots[:500]).most_common(1)[0]
    kinds = shared_kinds([labels[slot] for slot in slots]) or [kind]
    slots = [slot for slot in slots if kinds[0] in readings(labels[slot])]
    numbers = {readings(labels[slot])[kinds[0]] for slot in slots}
    if len(numbers) < 3 or len(slots) - len(numbers) > max(1, len(slots) // 20) or votes < 3:
        return None
    if kinds[0] == "serial" and max(numbers) - min(numbers) >= len(slots):
        return None
    if len(slots) < 0.75 * sum(isinstance(label, float) for label in labels[row:]):
        return None  # measurements, some of which happen to look like years
    found = Found(True, column, row, slots, [labels[slot] for slot in slots])
    for slot in sorted(set(range(row + 1, min(slots[-1] + 2, grid.height))) - set(slots)):
        slip = slot < slots[-1] or isinstance(labels[slot], ErrorValue) or _is_nearly_a_period(labels[slot])
        if slip and _is_data(grid.rows[slot]):
            raise _not_a_period(labels[slot], found.cell(grid, slot))
    return found


def _as_date(label: Value) -> Value:
    """A date that has lost its format, from 1941 to 2119."""
    if isinstance(label, float) and 15_000 <= label <= 80_000:
        return datetime(1899, 12, 30) + timedelta(label)
    return label


def _is_data(cells: Sequence[Value]) -> bool:
    return any(isinstance(cell, float) for cell in cells)


def _with_seasons(grid: Grid, row: int, column: int, labels: list[Value]) -> list[Value]:
    """Join a Year column with the Quarter or Month column beside it."""
    season = word(grid.at(row, column + 1))
    if word(grid.at(row, column)) != "year" or season not in ("quarter", "month"):
        return labels
    joined: list[Value] = []
    year = ""
    for label, cells in zip(labels, grid.rows):
        year = as_text(label) or year  # often typed in the first season only
        part = as_text(cells[column + 1]).upper()
        mark = "Q" if season == "quarter" else "M" if part.isdigit() else " "
        joined.append(f"{year}{mark}{part.removeprefix('Q')}" if part else label)
    return joined
