"""Finding a time axis down a column."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from see_addin.cells import ErrorValue, Grid, Value, as_text
from see_addin.periods import readings, shared_kinds
from see_addin.problems import SeeError
from see_addin.tables.axes import (
    PERIOD_HEADERS,
    SEARCHED_LINES,
    Found,
    is_name,
    is_nearly_a_period,
    not_a_period,
    word,
)

_YEAR_HEADERS = ("year", "yr", "calendar year", "fiscal year", "fy")
_SEASON_HEADERS = dict.fromkeys(("quarter", "qtr", "q"), "quarter") | dict.fromkeys(("month", "mon", "mth"), "month")


def down_column(grid: Grid) -> Found | None:
    for row, cells in enumerate(grid.rows[:SEARCHED_LINES]):
        names = [column for column, cell in enumerate(cells) if is_name(cell)]
        if not names:
            continue
        headed = [column for column in names if word(cells[column]) in PERIOD_HEADERS and len(names) > 1]
        corner = [names[0] - 1] if names[0] and len(names) > 1 and cells[names[0] - 1] is None else []
        for column in sorted(headed, key=lambda column: _season_column(grid, row, column) is None) + corner:
            found = _column_axis(grid, row, column)
            counts_periods = column in headed and not word(cells[column]).startswith("code")  # else they are ids
            if found and (counts_periods or shared_kinds(found.labels) != ["serial"]):
                return found
    return None


def _column_axis(grid: Grid, row: int, column: int) -> Found | None:
    labels = [cells[column] for cells in grid.rows]
    if word(labels[row]) in ("date", "dates", "day", "month", "quarter", "period"):
        labels = list(map(_as_date, labels))
    start = next((slot for slot in range(row + 1, len(labels)) if readings(labels[slot])), None)
    if start is None or (start > row + 1 and grid.at(row, column) is None):
        return None  # no periods, or the names are further down
    seasons = _season_column(grid, row, column)
    if seasons is not None:
        labels = _with_days(grid, row, _with_seasons(grid, row, column, seasons))
    slots = [slot for slot in range(row + 1, len(labels)) if readings(labels[slot])]
    kind, votes = Counter(next(iter(shared_kinds([labels[slot]]))) for slot in slots[:500]).most_common(1)[0]
    kinds = shared_kinds([labels[slot] for slot in slots]) or [kind]
    slots = [slot for slot in slots if kinds[0] in readings(labels[slot])]
    numbers = [readings(labels[slot])[kinds[0]] for slot in slots]
    falls = [slot for slot, before, after in zip(slots[1:], numbers, numbers[1:]) if after < before]
    # A few repeats, or two blocks that overlap, are slips in an axis. Many are a panel or a survey.
    repeats = len(numbers) - len(set(numbers))
    overlap = len(falls) in (1, len(slots) - 2) and repeats <= len(slots) / 3
    if len(set(numbers)) < 3 or votes < 3 or (repeats > max(1, len(slots) // 20) and not overlap):
        return None
    if kinds[0] == "serial" and max(numbers) - min(numbers) >= len(slots):
        return None
    if len(slots) < 0.75 * sum(isinstance(label, float) for label in labels[row:]):
        return None  # measurements, some of which happen to look like years
    found = Found(True, column, row, slots, [labels[slot] for slot in slots])
    if seasons is not None and not repeats and 0 < len(falls) < len(slots) - 1:
        cause = "The years and seasons go back in time here, as they would if these were fiscal years."
        raise SeeError(cause, "Give each row its calendar year, or sort the rows.", found.cell(grid, falls[0]))
    for slot in sorted(set(range(row + 1, min(slots[-1] + 2, grid.height))) - set(slots)):
        slip = slot < slots[-1] or isinstance(labels[slot], ErrorValue) or is_nearly_a_period(labels[slot])
        if slip and _is_data(grid.rows[slot]):
            raise not_a_period(labels[slot], found.cell(grid, slot))
    return found


def _as_date(label: Value) -> Value:
    """A date that has lost its format, from 1941 to 2119."""
    if isinstance(label, float) and 15_000 <= label <= 80_000:
        return datetime(1899, 12, 30) + timedelta(label)
    return label


def _is_data(cells: Sequence[Value]) -> bool:
    return any(isinstance(cell, float) for cell in cells)


def _season_column(grid: Grid, row: int, column: int) -> int | None:
    """A Quarter or Month column beside a Year column. Q may also be a quantity, and Month hold whole dates."""
    for other in (column + 1, column - 1) if word(grid.at(row, column)) in _YEAR_HEADERS else ():
        if word(grid.at(row, other)) in _SEASON_HEADERS:
            parts = [cells[other] for cells in grid.rows[row + 1 : row + SEARCHED_LINES] if cells[other] is not None]
            joined = _with_seasons(Grid(grid.name, grid.rows[: row + SEARCHED_LINES]), row, column, other)
            if sum(bool(readings(label).keys() & {"quarter", "month"}) for label in joined) > 0.75 * len(parts):
                return other
    return None


def _with_days(grid: Grid, row: int, months: list[Value]) -> list[Value]:
    """Months joined with a Day column, if there is one."""
    column = next((column for column, name in enumerate(grid.rows[row]) if word(name) == "day"), None)
    if column is None:
        return months
    numbered = ((readings(month).get("month"), as_text(cells[column])) for month, cells in zip(months, grid.rows))
    return [month and f"{month // 12}-{month % 12 + 1}-{day}" or None for month, day in numbered]


def _with_seasons(grid: Grid, row: int, column: int, seasons: int) -> list[Value]:
    """The years joined with their seasons. A year is often typed only once, and may start in April."""
    joined: list[Value] = [None] * (row + 1)
    kind = _SEASON_HEADERS[word(grid.at(row, seasons))]
    year, before = None, -1
    for cells in grid.rows[row + 1 :]:
        year = readings(cells[column]).get("year") if cells[column] is not None else year
        part = as_text(cells[seasons]).upper().removeprefix("Q")
        mark = "Q" if kind == "quarter" else "M" if part.isdigit() else " "
        number = readings(f"{year}{mark}{part}").get(kind)
        if year and number is not None and cells[column] is None and number <= before:
            year += 1
        joined.append(f"{year}{mark}{part}" if part else cells[column])
        before = readings(joined[-1]).get(kind, before)
    return joined
