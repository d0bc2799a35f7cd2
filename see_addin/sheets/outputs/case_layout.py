"""Where each column of a case table goes on its sheet of predictions. Once referred to, it stays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from see_addin.cells import Grid, Value, as_text, key_of
from see_addin.sheets.outputs.layout import InUse
from see_addin.tables.axes import SEARCHED_LINES


class CaseLayout(NamedTuple):
    header_row: int
    columns: list[int]  # for each of the table's columns, and then each added one
    gone: Mapping[int, Value]  # the headers of columns that only keep their place

    @property
    def width(self) -> int:
        return max(*self.columns, *self.gone, 0) + 1


def lay_out_cases(
    header_row: int, own: Sequence[Value], added: Sequence[str], earlier: Grid | None, in_use: InUse
) -> CaseLayout:
    """As on the table, with the added columns in their earlier order, unless that would move what is referred to."""
    names = _names([*own, *added])
    row, headers = _earlier_headers(earlier, {name for name, _ in names if name}) or (header_row, [])
    before = _names(headers)
    ours = names[len(own) :]
    order = list(dict.fromkeys([*names[: len(own)], *(name for name in before if name in ours), *ours]))
    if (row != header_row or order[: len(before)] != before) and in_use():
        header_row, order = row, list(dict.fromkeys([*before, *order]))
    places = {name: column for column, name in enumerate(order)}
    lost = places.keys() - names
    gone = {places[name]: header for name, header in zip(before, headers) if name in lost and header is not None}
    return CaseLayout(header_row, [places[name] for name in names], gone)


def stretches(columns: Sequence[int]) -> list[tuple[slice, int]]:
    """The parts of a row that stay side by side, each with its first column."""
    groups = (list(group) for _, group in groupby(enumerate(columns), lambda pair: pair[1] - pair[0]))
    return [(slice(group[0][0], group[-1][0] + 1), group[0][1]) for group in groups]


def _names(headers: Sequence[Value]) -> list[tuple[str, int]]:
    """Headers that are blank or repeated are told apart by a count."""
    seen: Counter[str] = Counter()
    names = []
    for key in map(key_of, map(as_text, headers)):
        seen[key] += 1
        names.append((key, seen[key]))
    return names


def _earlier_headers(grid: Grid | None, names: set[str]) -> tuple[int, list[Value]] | None:
    """The row with most of these names, as far as the first blank after the last of them."""
    top = grid.rows[:SEARCHED_LINES] if grid else []
    found = [[at for at, cell in enumerate(row) if type(cell) is str and key_of(cell) in names] for row in top]
    if not any(found):
        return None
    row = max(range(len(top)), key=lambda row: len(found[row]))
    last = found[row][-1]
    return row, [*top[row][:last], *takewhile(lambda cell: cell is not None, top[row][last:])]
