"""Reading a series' cells as numbers, however they were typed."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from see_addin.cells import NOT_AVAILABLE, UNCALCULATED, ErrorValue, Value, as_text, key_of
from see_addin.expressions.functions import Array

MISSING = {"", "..", "...", "n.a.", "n.a", "na", "n/a", "#n/a"}
_DASHES = {"-", "--", "---"}

_MONEY = r"(?:us\$|[$€£¥₫฿₱₹₩]|usd|eur)"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+]?) ?{_MONEY}? ?(?P<inner>[-+]?)(?P<digits>[\d.,' ’]*\d[.]?)(?P<exponent>e[-+]?\d+)?"
    rf" ?(?:(?P<percent>%)|{_MONEY})?(?P<trailing>-?)(?(open)\))"
)
# Thousands come in threes, or in India in twos before the last three.
_CONVENTIONS = [
    (
        mark,
        re.compile(
            rf"(\d*|(?!0)\d{{1,3}}(?:{group}\d{{3}})+|(?!0)\d\d?(?:{group}\d\d)+{group}\d{{3}})(?:[{mark}](\d*))?"
        ),
    )
    for mark, group in ((".", "[,' ’]"), (",", "[.' ’]"))
]


Doubts = dict[int, tuple[float, float]]  # by position, the readings with a decimal point and with a comma


class Fault(NamedTuple):
    position: int
    cause: str
    remedy: str


@lru_cache(maxsize=65_536)
def typed_readings(text: str) -> tuple[float | None, float | None]:
    """What text means if the decimal mark is a point, and what if it is a comma."""
    match = _DRESSED.fullmatch(key_of(text).lstrip("'"))
    if not match:
        return None, None
    signs = "".join(filter(None, [match["open"] and "-", match["sign"], match["inner"], match["trailing"]]))
    found: list[float | None] = []
    for _, pattern in _CONVENTIONS:
        parts = pattern.fullmatch(match["digits"]) if len(signs) < 2 else None
        if parts:
            whole = re.sub(r"\D", "", parts[1])
            value = float(f"{signs}{whole}.{parts[2] or 0}{match['exponent'] or ''}") / (100 if match["percent"] else 1)
        found.append(value if parts and math.isfinite(value) else None)
    return found[0], found[1]


def is_missing(value: Value) -> bool:
    return value is None or value == NOT_AVAILABLE or (isinstance(value, str) and key_of(value) in MISSING)


def is_number(value: Value) -> bool:
    return isinstance(value, float | bool) or (isinstance(value, str) and typed_readings(value) != (None, None))


def read_numbers(cells: Sequence[Value], dash: str | None, uncalculated_remedy: str) -> tuple[Array, list[Fault]]:
    """The numbers, with NaN for what is missing or at fault, and the faults."""
    if set(map(type, cells)) <= {float, bool, type(None)}:
        return np.array(cells, float), []
    values = np.array([cell if isinstance(cell, float | bool) else None for cell in cells], float)
    faults, doubtful, marks = [], [], set()
    for position, cell in enumerate(cells):
        if isinstance(cell, float | bool) or is_missing(cell):
            continue
        point, comma = typed_readings(cell) if isinstance(cell, str) else (None, None)
        if point is not None and comma is not None and point != comma:
            doubtful.append((position, (point, comma)))
        elif point is not None or comma is not None:
            values[position] = comma if point is None else point
            if point != comma:
                marks.add(int(point is None))
        elif isinstance(cell, str) and key_of(cell) in _DASHES and dash:
            values[position] = 0.0 if dash == "zero" else np.nan
        else:
            faults.append(Fault(position, *_complaint(cell, uncalculated_remedy)))
    for position, (point, comma) in _settle(values, dict(doubtful), marks).items():
        cause = f"the text {as_text(cells[position])}, which is ambiguous: {point:.15g} or {comma:.15g}"
        faults.append(Fault(position, cause, "Enter it as a number, without a separator for thousands."))
    return values, sorted(faults)


def _settle(values: Array, doubtful: Doubts, marks: set[int]) -> Doubts:
    """Fill in those texts like 12,000 that the series makes plain, and return the others.

    ``marks`` are the decimal marks of its other texts. They decide, unless the size of a neighbour speaks against
    them. Without them that size decides, and a value so settled settles its own neighbours in turn.
    """
    if not doubtful:
        return doubtful
    has_fractions = bool((values % 1 > 0).any())
    for sweep in (range(len(values)), range(len(values))[::-1]) * 2:
        neighbour = np.nan
        for position in sweep:
            if choices := doubtful.get(position):
                small, large = sorted(choices, key=abs)
                close = [large] * (1 / 3 < abs(large) / neighbour < 3)
                close += [small] * (has_fractions and 2 / 3 < abs(small) / neighbour < 1.5)
                fitting = [choices[mark] for mark in marks] if len(marks) == 1 else close
                if len(fitting) == 1 and close in ([], fitting):
                    values[position] = fitting[0]
                    del doubtful[position]
            if abs(values[position]) > 0:
                neighbour = abs(float(values[position]))
    return doubtful


def _complaint(cell: Value, uncalculated_remedy: str) -> tuple[str, str]:
    if cell == UNCALCULATED:
        return "a formula with no stored value", uncalculated_remedy
    if isinstance(cell, ErrorValue):
        return f"the error {cell}", "Mend the formula, or clear the cell if the value is missing."
    if isinstance(cell, str) and key_of(cell) in _DASHES:
        return "a dash, which may mean zero or missing", "On the settings sheet, set dash to zero or to missing."
    kind = "text" if isinstance(cell, str) else "date"
    return (
        f"the {kind} {as_text(cell)[:40]}, which is not a number",
        "Type a number, or clear the cell if it is missing.",
    )
