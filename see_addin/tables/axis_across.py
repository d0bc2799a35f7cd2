"""Finding a time axis along a row."""

import re
from collections.abc import Sequence
from itertools import pairwise

from see_addin.cells import UNCALCULATED, ErrorValue, Grid, Value, as_text
from see_addin.periods import readings, shared_kinds
from see_addin.problems import Problems
from see_addin.tables.axes import (
    CODE_HEADERS,
    PERIOD_HEADERS,
    SEARCHED_LINES,
    Found,
    Lines,
    is_name,
    is_nearly_a_period,
    not_a_period,
    word,
)
from see_addin.tables.numbers import is_missing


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


def under_headers(grid: Grid, found: Found) -> bool:
    """Whether these 'periods' are data in a table whose columns all have names further up."""
    slots = [found.code_slot, *range(found.slots[0], found.slots[0] + 3)]
    named = any(len({row[slot] for slot in slots if is_name(row[slot])}) == 4 for row in grid.rows[: found.header_line])
    return named and word(grid.at(found.header_line, found.code_slot)) not in PERIOD_HEADERS


def extend(grid: Grid, lines: Lines, found: Found, problems: Problems) -> Found:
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
        # Another table may stand beside this one, or columns of growth such as 2023 and 2013-23.
        after = as_text(header[slot + 1]) if slot + 1 < len(header) else ""
        apart = skipped or (re.fullmatch(r"\d{4} ?[-–] ?\d{2,4}", after) and not set(kinds) & set(readings(after)))
        if apart and min(start, last) <= reading[fitting[0]] <= max(start, last):
            break
        for between in skipped:
            if _holds_numbers(lines, found, between):
                raise not_a_period(header[between], found.cell(grid, between))
        kinds = fitting
        found.slots.append(slot)
        found.labels.append(header[slot])
    for slot in (first - 1, found.slots[-1] + 1):
        if found.code_slot < slot < len(header):
            _check_edge(grid, lines, found, slot, problems)
    return found


def _holds_numbers(lines: Lines, found: Found, slot: int) -> bool:
    named = (cells for cells in lines[found.header_line + 1 :] if cells[found.code_slot] is not None)
    return any(isinstance(cells[slot], float) for cells in named)


def _check_edge(grid: Grid, lines: Lines, found: Found, slot: int, problems: Problems) -> None:
    """A slip in the first or last period would silently shorten the axis."""
    label = lines[found.header_line][slot]
    text = as_text(label)
    leading = slot < found.slots[0] and (is_missing(label) or sum(map(str.isdigit, text)) > 2)
    if label == UNCALCULATED or ((leading or isinstance(label, ErrorValue)) and _holds_numbers(lines, found, slot)):
        raise not_a_period(label, found.cell(grid, slot))
    if is_nearly_a_period(label):
        problems.warn(f"{text} is not read as a period, so the axis stops short of it.", "", found.cell(grid, slot))
