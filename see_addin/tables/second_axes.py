"""Noticing a second table among the series, whose values would be put in the wrong periods."""

import re
from collections.abc import Sequence
from itertools import pairwise

from see_addin.cells import Value
from see_addin.periods import Axis, read_axis, readings, shared_kinds
from see_addin.problems import SeeError
from see_addin.tables.axes import CODE_HEADERS, PERIOD_HEADERS, Found, Lines, word
from see_addin.tables.table import Table

#: Bare numbers may be years if they lie within so many of the axis, and go by ones or in round steps up to this.
_NEAR_YEARS, _LONGEST_STEP = 50, 20


def is_an_axis(name: Value, cells: Sequence[Value], axis: Axis, after_gap: bool) -> bool:
    """Whether a line holds periods in order. Bare numbers must have a header that says so, or look like years."""
    labels = [cell for cell in cells if cell is not None]
    kinds = [kind for kind in shared_kinds(labels) if kind != "serial"] if len(labels) > 1 else []
    if not kinds:
        return False
    numbers = [readings(label)[kinds[0]] for label in labels]
    steps = [after - before for before, after in pairwise(numbers)]
    if min(steps) <= 0 <= max(steps):
        return False
    named = word(name) in (*CODE_HEADERS, *PERIOD_HEADERS) or re.search(r"\byears?$", word(name))
    if named or "serial" not in readings(labels[0]):
        return True
    near = axis.year(0) - _NEAR_YEARS <= numbers[-1] <= axis.year(axis.size - 1) + _NEAR_YEARS
    round_ = not any(number % 5 for number in numbers[1:]) and max(map(abs, steps)) <= _LONGEST_STEP
    return near and (round_ or set(map(abs, steps[:2])) == {1}) and (after_gap or len(labels) > 2)


def is_aligned(cells: Sequence[Value], axis: Axis) -> bool:
    """Whether each label falls in, or covers, the period that it stands at."""

    def fits(period: int, label: Value) -> bool:
        try:
            first, last = axis.locate(label)
        except SeeError:  # finer than the axis, or of another form
            return read_axis([label])[0].year(0) == axis.year(period) and axis.per_year == 1
        return first <= period <= last

    return all(fits(period, label) for period, label in enumerate(cells) if label is not None)


def refuse_other_codes(table: Table, lines: Lines, found: Found) -> None:
    """Where the codes stand again between two blocks of periods, they must stand in the same order."""
    for slot in sorted(set(range(found.slots[0], found.slots[-1])) - set(found.slots)):
        for key, series in table.series.items():
            if (other := word(lines[series.line][slot])) != key and other in table.series:
                cause = f"{table.series[other].name} heads values here that stand in line with those of {series.name}."
                raise SeeError(cause, "Give both blocks of periods the same order.", table.cell(series.line, slot))
