"""Rows of totals and statistics among the cases of a table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum, isclose

import numpy as np

from see_addin.cells import Grid, Value
from see_addin.tables.axes import word

Cases = dict[int, Sequence[Value]]  # by row

_KINDS = {
    "sum": re.compile(r"\b(?:sub-?)?totals?\b|^sum\b"),
    "mean": re.compile(r"\b(?:average|avg|mean)\b"),
    "other": re.compile(r"^(?:median|min(?:imum)?|max(?:imum)?|count|variance|st(?:d|andard)?\.? ?dev(?:iation)?)\W*$"),
}
_ROUNDING = 0.005


def summary_rows(grid: Grid, cases: Cases) -> list[int]:
    """Total and Average may be a case's own words, so a label counts only if the numbers or its place agree."""
    kinds, repeated = _labelled(grid, cases)
    found = _agreeing(cases, kinds, repeated) if kinds else set()
    rows = list(cases)
    foot = len(rows)
    while foot and rows[foot - 1] in kinds and rows[foot - 1] not in repeated:
        foot -= 1
    last = rows[foot:]
    set_apart = foot and last and last[0] > rows[foot - 1] + 1
    if foot and (set_apart or any(row in found or kinds[row] == "sum" for row in last)):
        found.update(last)
    ends = [rows[0], rows[-1]] if len(rows) > 3 else []
    return sorted(found.union(row for row in ends if _is_sum_of_the_rest(cases, row)))


def _labelled(grid: Grid, cases: Cases) -> tuple[dict[int, str], set[int]]:
    """The kind of summary that each row's words suggest, and the rows whose word is not theirs alone."""
    kinds, repeated = {}, set()
    for column in zip(*(grid.rows[row] for row in cases)):
        counts = Counter(column) if str in set(map(type, column)) else Counter()
        meanings = {label: kind for label in counts for kind, words in _KINDS.items() if words.search(word(label))}
        for row, label in zip(cases, column) if meanings else ():
            if label in meanings:
                kinds[row] = meanings[label]
                if counts[label] > 1:
                    repeated.add(row)
    return kinds, repeated


def _agreeing(cases: Cases, kinds: Mapping[int, str], repeated: set[int]) -> set[int]:
    """Labelled rows that hold the sums or means of all the cases, or of the block above or below them."""
    values = np.array([[cell if isinstance(cell, float) else np.nan for cell in cells] for cells in cases.values()])
    labelled = np.array([row in kinds for row in cases])
    plain = np.where(labelled[:, None], np.nan, values)
    sums, counts = (np.vstack([0 * values[:1] > 0, part]).cumsum(0) for part in (np.nan_to_num(plain), plain == plain))
    places, rows, found = [-1, *np.flatnonzero(labelled).tolist(), len(values)], list(cases), set()
    for before, place, after in zip(places, places[1:], places[2:]):
        row, own = rows[place], values[place]
        filled = np.count_nonzero(np.abs(own) > 0)
        # A row of totals often has a ratio or a count among its sums.
        needed = filled if row in repeated or kinds[row] == "mean" else filled / 2
        for start, end in ((0, len(values)), (before + 1, place), (place + 1, after)) if kinds[row] != "other" else ():
            count = counts[end] - counts[start]
            whole = (sums[end] - sums[start]) / (np.maximum(count, 1) if kinds[row] == "mean" else 1)
            if np.count_nonzero((count > 1) & (np.abs(own - whole) < _ROUNDING * np.abs(own))) >= max(needed, 1):
                found.add(row)
    return found


def _is_sum_of_the_rest(cases: Cases, row: int) -> bool:
    """Whether each of the row's numbers, two at least, is exactly the sum of the others in its column."""
    numbers = {column: cell for column, cell in enumerate(cases[row]) if isinstance(cell, float)}

    def matches(column: int) -> bool:
        values = [value for cells in cases.values() if isinstance(value := cells[column], float)]
        return len(values) > 3 and isclose(2 * numbers[column], fsum(values))

    return sum(map(bool, numbers.values())) > 1 and all(map(matches, numbers))
