"""Which cells the user's own Excel formulas would carry a change to."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from see_addin.cells import Area, Cell
from see_addin.sheets.inputs.precedents import Precedents

if TYPE_CHECKING:
    from see_addin.books.base import Book


class Dependents:
    """Of the formulas on one sheet and on those that it draws from, which are read when first needed."""

    def __init__(self, book: "Book", sheet: str) -> None:
        self._book, self._sheet = book, sheet

    @cached_property
    def _readers(self) -> dict[str, dict[Area, list[Cell]]]:
        """For each sheet, the areas of it that formulas refer to, with the cells of those formulas."""
        precedents = Precedents(self._book, self._sheet)
        readers: dict[str, dict[Area, list[Cell]]] = {self._sheet: {}}
        unread = [self._sheet]
        while unread:
            for cell, source, area in precedents.on(unread.pop()):
                unread += [source] * (source not in readers)
                readers.setdefault(source, {}).setdefault(area, []).append(cell)
        return readers

    @cached_property
    def _ranges(self) -> dict[str, np.ndarray]:
        """The areas of more than one cell, as rows of top, left, bottom and right."""
        return {
            sheet: np.array([a for a in areas if (a.bottom - a.top) * (a.right - a.left) > 1], int).reshape(-1, 4)
            for sheet, areas in self._readers.items()
        }

    def __call__(self, changed: Collection[Cell]) -> set[Cell]:
        """The formulas that read any of these cells, directly or through other formulas."""
        found: set[Cell] = set()
        while changed:
            reached = [cell for sheet in self._readers for cell in self._next(sheet, changed)]
            changed = set(reached) - found
            found |= changed
        return found

    def _next(self, sheet: str, changed: Collection[Cell]) -> list[Cell]:
        readers, ranges = self._readers[sheet], self._ranges[sheet]
        places = [(row, column) for name, row, column in changed if name == sheet]
        areas = [Area(row, column, row + 1, column + 1) for row, column in places]
        if places and len(ranges):
            areas += [Area(*area) for area in ranges[_holding(ranges, np.array(places))].tolist()]
        return [cell for area in areas for cell in readers.get(area, ())]


def _holding(ranges: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which ranges hold any of the places, from running totals over just the rows and columns that have one."""
    (rows, down), (columns, across) = (np.unique(part, return_inverse=True) for part in places.T)
    totals = np.zeros((len(rows) + 1, len(columns) + 1), np.int32)
    totals[down + 1, across + 1] = 1
    totals = totals.cumsum(axis=0).cumsum(axis=1)
    (top, bottom), (left, right) = rows.searchsorted(ranges.T[::2]), columns.searchsorted(ranges.T[1::2])
    return totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left] > 0
