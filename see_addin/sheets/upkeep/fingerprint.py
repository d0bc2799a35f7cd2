"""A digest of a sheet's cells that an edit changes, but recalculating or saving in another program does not."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from see_addin.cells import MAX_COLUMNS, Area, Grid, Value, as_text
from see_addin.content import Run

Places = NDArray[np.int64]  # row * MAX_COLUMNS + column

_NOISE = str.maketrans("", "", " $'")
# References to other sheets move when the user inserts or deletes rows there.
_MOVABLE = re.compile(r"(?:DATA|SCENARIOS|SIMULATION[^!\0(),]*)!(?:[A-Z]+\d+|#REF!)|#REF!")
_DECIMAL = re.compile(r"(\d(?<!\w\d)\d*+(?:\.\d+(?:E[-+]?\d+)?|E[-+]\d+|(?<=\d{12})))")
_BLANK, _NUMBER, _OTHER = range(3)
_NUMBERS = (float, int, *np.floating.__subclasses__(), *np.signedinteger.__subclasses__())
_KINDS: dict[object, int] = {type(None): _BLANK} | dict.fromkeys(_NUMBERS, _NUMBER)


def of_runs(runs: Iterable[Run]) -> str:
    runs = sorted(runs, key=lambda run: run[:2])
    constants, live = [run for run in runs if run.formulas is None], [run for run in runs if run.formulas is not None]
    values = list(chain.from_iterable(run.values for run in constants))
    return _digest(_places(constants), values, _places(live), [text for run in live for text in run.formulas or ()])


def _places(runs: Sequence[Run]) -> Places:
    starts = np.array([run.row * MAX_COLUMNS + run.column for run in runs], np.int64)
    sizes = np.array([len(run.values) for run in runs], np.int64)
    return np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())


def of_grid(grid: Grid, area: Area, leaving: tuple[int, int] | None = None) -> str:
    top, left, bottom, right = area.top, area.left, min(area.bottom, grid.height), min(area.right, grid.width)
    rows = [cells[left:right] for cells in grid.rows[top:bottom]]
    # LibreOffice saves a truth value as a formula.
    live = sorted(
        place
        for place, text in grid.formulas.items()
        if top <= place[0] < area.bottom and left <= place[1] < area.right and text not in ("TRUE()", "FALSE()")
    )
    for row, column in [*live, leaving] if leaving else live:
        if row < bottom and column < right:
            rows[row - top][column - left] = None
    live = [place for place in live if place != leaving]
    places = np.add.outer(np.arange(top, bottom, dtype=np.int64) * MAX_COLUMNS, np.arange(left, right)).ravel()
    live_places = np.array([row * MAX_COLUMNS + column for row, column in live], np.int64)
    return _digest(places, list(chain.from_iterable(rows)), live_places, [grid.formulas[place] for place in live])


def of_value(value: Value) -> str:
    """A short token for one cell."""
    text = f"{value:.8g}" if type(value) in _NUMBERS else " ".join(as_text(value).split())
    return blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()


@lru_cache(maxsize=4096)
def _rounded(number: str) -> str:
    """Programs keep 15 to 17 digits, and differ in when they write an exponent."""
    return f"{float(number):.8g}"


@lru_cache(maxsize=4096)
def _printed(value: Value) -> str:
    text = as_text(value)
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _digest(places: Places, values: list[Value], formula_places: Places, formulas: list[str]) -> str:
    kinds = np.frombuffer(bytes(map(_KINDS.get, map(type, values), repeat(_OTHER))), np.uint8)
    cells = np.fromiter(values, object, len(values))
    with np.errstate(over="ignore"):
        numbers = cells[kinds == _NUMBER].astype(float).astype(np.float32) + np.float32(0)
    texts = list(map(_printed, cells[kinds == _OTHER].tolist()))
    text_places = places[kinds == _OTHER][np.fromiter(map(bool, texts), bool, len(texts))]
    pieces = _DECIMAL.split(_MOVABLE.sub("@", "\0".join(formulas).upper().translate(_NOISE)))
    pieces[1::2] = map(_rounded, pieces[1::2])
    digest = blake2b(digest_size=10)
    for array in (places[kinds == _NUMBER], numbers, text_places, formula_places):
        digest.update(array.tobytes())
    digest.update(("\0".join(filter(None, texts)) + "".join(pieces)).encode(errors="replace"))
    return digest.hexdigest()
