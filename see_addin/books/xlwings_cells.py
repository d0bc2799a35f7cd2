"""Writing cells into a running Excel with a few calls, however many cells and styles there are.

The file adapter renders the runs into a scratch workbook, and Excel pastes formats and values from it block by
block. Nothing pasted is parsed, so text stays text, numbers keep every digit, and the language of the user's Excel
does not matter. Formulas alone are entered in place, as pasted ones would link to the scratch workbook.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from see_addin.cells import Area, ErrorValue, Value
from see_addin.content import Changes, Run, SheetChange

DAY_ZERO = datetime(1899, 12, 30)
#: How much later day zero is in a workbook that uses the 1904 date system.
SHIFT_1904 = timedelta(days=1462)


def extent(run: Run) -> Area:
    return Area(run.row, run.column, run.row + 1, run.column + len(run.values))


def bounds(areas: Iterable[Area]) -> Area:
    tops, lefts, bottoms, rights = zip(*areas)
    return Area(min(tops), min(lefts), max(bottoms), max(rights))


def overlap(one: Area, other: Area) -> Area | None:
    both = Area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return both if both.top < both.bottom and both.left < both.right else None


def blocks(change: SheetChange, new: bool) -> list[tuple[Area, list[Run]]]:
    """Few rectangles that hold all the runs, and no cell that the change must leave alone."""
    runs = [run for run in change.runs if run.values]
    if new:
        return [(bounds(map(extent, runs)), runs)] if runs else []
    found = []
    for cleared in change.clear:
        inside = [run for run in runs if overlap(extent(run), cleared) == extent(run)]
        if inside:
            found.append((bounds(map(extent, inside)), inside))
            runs = [run for run in runs if overlap(extent(run), cleared) != extent(run)]
    strips: list[tuple[Area, list[Run]]] = []  # the rest: joined along rows, then down columns
    for run in sorted(runs, key=lambda run: run[:2]):
        if strips and (strips[-1][0].top, strips[-1][0].right) == run[:2]:
            strips[-1] = (bounds([strips[-1][0], extent(run)]), [*strips[-1][1], run])
        else:
            strips.append((extent(run), [run]))
    by_lower_edge: dict[tuple[int, int, int], tuple[Area, list[Run]]] = {}
    for area, members in strips:
        above, earlier = by_lower_edge.pop((area.top, area.left, area.right), (area, []))
        by_lower_edge[area.bottom, area.left, area.right] = (bounds([above, area]), earlier + members)
    return found + list(by_lower_edge.values())


def in_1904(run: Run) -> Run:
    """The run with each date moved to the one that has the same serial number in the usual date system."""
    return run._replace(values=[value - SHIFT_1904 if isinstance(value, datetime) else value for value in run.values])


@contextmanager
def staged(app: Any, changes: list[SheetChange], folder: Path) -> Iterator[list[Any]]:
    """A sheet of a scratch workbook for each change, with its values, formats and alarm."""
    from see_addin.books.xlsx import FileBook

    sheets = [
        SheetChange(f"s{index}", runs=[run._replace(formulas=None) for run in change.runs], alarm=change.alarm)
        for index, change in enumerate(changes)
    ]
    file = FileBook.blank()
    file.apply(Changes(sheets=sheets))
    with tempfile.TemporaryDirectory(prefix="see-", dir=folder, ignore_cleanup_errors=True) as directory:
        path = Path(directory, Path(directory).name + ".xlsx")  # Excel cannot open two workbooks of one name
        file.save(path)
        scratch = app.books.open(path, read_only=True, add_to_mru=False)
        try:
            yield [scratch.sheets[sheet.name] for sheet in sheets]
        finally:
            app.cut_copy_mode = False
            scratch.close()


def write_cells(sheet: Any, stage: Any, change: SheetChange, new: bool) -> None:
    for area in [] if new else change.clear:
        cleared = sheet.range(str(area))
        cleared.clear_formats()  # first, for this parts merged cells
        cleared.clear_contents()
    pasted = blocks(change, new)
    for area, _ in pasted:
        stage.range(str(area)).copy()
        target = sheet.range(str(area))
        target.paste("formats")  # and not "all", which would take away the user's notes
        target.paste("values")
    for _, runs in pasted:
        live = [extent(run) for run in runs if run.formulas]
        if live:
            box = bounds(live)
            sheet.range(str(box)).formula = entries(box, change.runs)


def entries(box: Area, runs: list[Run]) -> list[list[object]]:
    """What to enter in each cell of the box."""
    rows: list[list[object]] = [[None] * (box.right - box.left) for _ in range(box.top, box.bottom)]
    for run in runs:
        if run.values and (part := overlap(extent(run), box)):
            first, last = part.left - run.column, part.right - run.column
            rows[run.row - box.top][part.left - box.left : part.right - box.left] = (
                ["=" + formula for formula in run.formulas[first:last]]
                if run.formulas
                else map(entry, run.values[first:last])
            )
    return rows


def entry(value: Value) -> object:
    if isinstance(value, str):
        return "'" + value if value else None  # or Excel takes it for a formula, a date or a number
    if isinstance(value, datetime):
        return (value - DAY_ZERO) / timedelta(days=1)
    return value.code if isinstance(value, ErrorValue) else value
