"""Rectangles of cells: reading their addresses, and how they lie to each other and to what we write."""

import re
from collections.abc import Iterable, Sequence

from see_addin.cells import MAX_COLUMNS, MAX_ROWS, Area, column_index
from see_addin.content import Run

WHOLE_SHEET = Area(0, 0, MAX_ROWS, MAX_COLUMNS)


def parse_area(text: str) -> Area:
    """From ``B2``, ``$B$2:$D$5``, ``B:D`` or ``2:5``."""
    columns = [column_index(letters) for letters in re.findall("[A-Z]+", text.upper())] or [0, MAX_COLUMNS - 1]
    rows = [int(digits) - 1 for digits in re.findall(r"\d+", text)] or [0, MAX_ROWS - 1]
    return Area(min(rows), min(columns), max(rows) + 1, max(columns) + 1)


def parse_areas(text: str) -> list[Area]:
    return [parse_area(piece) for piece in text.split()]


def spell(areas: Iterable[Area]) -> str:
    return " ".join(map(str, areas))


def overlap(one: Area, other: Area) -> bool:
    return one.top < other.bottom and other.top < one.bottom and one.left < other.right and other.left < one.right


def widened(area: Area, every_row: bool, every_column: bool) -> Area:
    area = area._replace(top=0, bottom=MAX_ROWS) if every_row else area
    return area._replace(left=0, right=MAX_COLUMNS) if every_column else area


def without(areas: Sequence[Area], holes: Iterable[Area]) -> list[Area]:
    """What is left of the areas around the holes."""
    left = list(areas)
    for hole in holes:
        left = [piece for area in left for piece in (_around(area, hole) if overlap(area, hole) else [area])]
    return left


def _around(area: Area, hole: Area) -> list[Area]:
    top, bottom = max(area.top, hole.top), min(area.bottom, hole.bottom)
    pieces = (
        area._replace(bottom=top),
        Area(top, area.left, bottom, hole.left),
        Area(top, hole.right, bottom, area.right),
        area._replace(top=bottom),
    )
    return [piece for piece in pieces if piece.top < piece.bottom and piece.left < piece.right]


class Written:
    """The cells that some runs fill, found by row."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self.rows: dict[int, list[Run]] = {}
        for run in runs:
            if len(run.values):
                self.rows.setdefault(run.row, []).append(run)

    def within(self, area: Area) -> dict[tuple[int, int], tuple[Run, int]]:
        """For each cell written in the area, its run and its place in that run."""
        return {
            (row, column): (run, column - run.column)
            for row in range(area.top, area.bottom)
            for run in self.rows.get(row, ())
            for column in range(max(area.left, run.column), min(area.right, run.column + len(run.values)))
        }

    def hidden_by(self, area: Area) -> bool:
        """Whether a merged area, or an array formula's, would cover something written past its first cell."""
        return any(
            place != (area.top, area.left) and (run.values[index] is not None or run.formulas is not None)
            for place, (run, index) in self.within(area).items()
        )
