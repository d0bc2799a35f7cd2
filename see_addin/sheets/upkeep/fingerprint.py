"""A digest of a sheet's cells that an edit changes, but recalculating or saving in another program does not."""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import count

import numpy as np

from see_addin.cells import MAX_COLUMNS, Area, Grid, Value, as_text
from see_addin.content import Run

_NOISE = str.maketrans("", "", " $'")
# References to other sheets move when the user inserts or deletes rows there.
_MOVABLE = re.compile(r"(?:DATA|SCENARIOS|SIMULATION[^!\0(),]*)!(?:[A-Z]+\d+|#REF!)|#REF!")
_DECIMAL = re.compile(r"(\d+\.\d+(?:E[-+]?\d+)?|\d+E[-+]\d+|\d{12,})")


def of_runs(runs: Iterable[Run]) -> str:
    values: dict[int, Value] = {}
    formulas: dict[int, str] = {}
    for row, column, cells, _, texts in runs:
        if texts is None:
            values.update(zip(count(row * MAX_COLUMNS + column), cells))
        else:
            formulas.update(zip(count(row * MAX_COLUMNS + column), texts))
    return _digest(values, formulas)


def of_grid(grid: Grid, area: Area, leaving: tuple[int, int] | None = None) -> str:
    values: dict[int, Value] = {}
    for row, cells in enumerate(grid.rows[area.top : area.bottom], area.top):
        values.update(zip(count(row * MAX_COLUMNS + area.left), cells[area.left : area.right]))
    formulas = {
        row * MAX_COLUMNS + column: text
        for (row, column), text in grid.formulas.items()
        # LibreOffice saves a truth value as a formula.
        if area.top <= row < area.bottom and area.left <= column < area.right and text not in ("TRUE()", "FALSE()")
    }
    for place in formulas:
        values.pop(place, None)
    if leaving:
        values.pop(leaving[0] * MAX_COLUMNS + leaving[1], None)
        formulas.pop(leaving[0] * MAX_COLUMNS + leaving[1], None)
    return _digest(values, formulas)


def of_value(value: Value) -> str:
    """A short token for one cell."""
    text = _rounded(repr(value)) if type(value) in (float, int) else " ".join(as_text(value).split())
    return blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()


@lru_cache(maxsize=4096)
def _rounded(number: str) -> str:
    """Programs keep 15 to 17 digits, and differ in when they write an exponent."""
    return f"{float(number):.8g}"


def _digest(values: dict[int, Value], formulas: dict[int, str]) -> str:
    numbers = {place: value for place, value in values.items() if type(value) is float or type(value) is int}
    others = sorted(place for place, value in values.items() if value is not None and place not in numbers)
    texts = {place: text for place in others if (text := "".join(filter(str.isprintable, as_text(values[place]))))}
    places = np.fromiter(numbers, np.int64, len(numbers))
    order = places.argsort(kind="stable")
    with np.errstate(over="ignore"):
        singles = np.array(list(numbers.values()), np.float32)[order] + np.float32(0)
    formula_places = sorted(formulas)
    pieces = _DECIMAL.split(
        _MOVABLE.sub("@", "\0".join(map(formulas.__getitem__, formula_places)).upper().translate(_NOISE))
    )
    pieces[1::2] = map(_rounded, pieces[1::2])
    digest = blake2b(digest_size=10)
    for array in (places[order], singles, np.array(list(texts), np.int64), np.array(formula_places, np.int64)):
        digest.update(array.tobytes())
    digest.update(("\0".join(texts.values()) + "".join(pieces)).encode(errors="replace"))
    return digest.hexdigest()
