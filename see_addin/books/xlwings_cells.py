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

from see_addin.areas import WHOLE_SHEET, Written, parse_area, without
from see_addin.books.rules import dated
from see_addin.books.xlsx import FileBook
from see_addin.books.xlwings_native import Native
from see_addin.cells import Area
from see_addin.content import Changes, Run, SheetChange


def extent(run: Run) -> Area:
    return Area(run.row, run.column, run.row + 1, run.column + len(run.values))


def bounds(areas: Iterable[Area]) -> Area:
    tops, lefts, bottoms, rights = zip(*areas)
    return Area(min(tops), min(lefts), max(bottoms), max(rights))


def blocks(runs: list[Run], free: list[Area]) -> list[tuple[Area, list[Run]]]:
    """Few rectangles that hold all the runs, and besides them only cells of the free areas."""
    runs = [run for run in runs if run.values]
    if not runs:
        return []
    box, written = bounds(map(extent, runs)), Written(runs)
    if all(
        len(written.within(rest)) == (rest.bottom - rest.top) * (rest.right - rest.left)
        for rest in without([box], free)
    ):
        return [(box, runs)]
    found = []
    for cleared in free:
        inside = [run for run in runs if bounds([extent(run), cleared]) == cleared]
        if inside:
            found.append((bounds(map(extent, inside)), inside))
            runs = [run for run in runs if bounds([extent(run), cleared]) != cleared]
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


def without_dates(runs: list[Run], from_1904: bool) -> Iterator[Run]:
    """The runs, with each date as the serial number that it has in the user's workbook."""
    for run in runs:
        if not any(isinstance(value, datetime) for value in run.values):
            yield run
            continue
        for index, value in enumerate(run.values):
            style = run.style
            if isinstance(value, datetime):
                days = (value - (datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31))) / timedelta(days=1)
                if days < (0 if from_1904 else 1):  # Excel has no such date
                    value = str(value).removesuffix(" 00:00:00")
                else:  # the usual system counts a 29 February 1900
                    style, value = dated(style, value), days + (days >= 60 and not from_1904)
            yield Run(run.row, run.column + index, [value], style, run.formulas and [run.formulas[index]])


@contextmanager
def staged(excel: Native, app: Any, changes: list[SheetChange], from_1904: bool) -> Iterator[list[Any]]:
    """A sheet of a scratch workbook for each change, with its constants, formats and alarm."""
    sheets = [
        SheetChange(f"s{index}", runs=list(map(constants, change.runs)), alarm=change.alarm)
        for index, change in enumerate(changes)
    ]
    file = FileBook.blank()
    file.apply(Changes(sheets=sheets))
    with tempfile.TemporaryDirectory(prefix="see-", dir=excel.open_folder(), ignore_cleanup_errors=True) as directory:
        path = Path(directory, Path(directory).name + ".xlsx")  # Excel cannot open two workbooks of one name
        file.save(path)
        scratch = app.books.open(path, read_only=True, add_to_mru=False)
        try:
            if from_1904:  # between unlike date systems, Excel for Mac shifts what it pastes
                excel.put(scratch.api, "Date1904", True)
            yield [scratch.sheets[sheet.name] for sheet in sheets]
        finally:
            app.cut_copy_mode = False
            scratch.close()


def write_cells(sheet: Any, stage: Any, change: SheetChange, new: bool) -> None:
    used = parse_area(sheet.used_range.address)
    unused = without([WHOLE_SHEET], [] if new else [Area(0, 0, used.bottom, used.right)])
    pasted, written = blocks(change.runs, [*change.clear, *unused]), Written(change.runs)
    areas = [area for area, _ in pasted]
    for area in [] if new else [*change.clear, *(area for area in areas if without([area], change.clear))]:
        cleared = sheet.range(str(area))
        cleared.unmerge()  # Excel will not change part of a merged cell
        cleared.clear_formats()
        cleared.clear_contents()
    for _, runs in pasted:
        if live := [extent(run) for run in runs if run.formulas]:
            box = bounds(live)
            rows = [[""] * (box.right - box.left) for _ in range(box.top, box.bottom)]
            for (row, column), (run, index) in written.within(box).items():
                if run.formulas and run.formulas[index]:
                    rows[row - box.top][column - box.left] = "=" + run.formulas[index]
            sheet.range(str(box)).formula = rows
    for area in areas:
        stage.range(str(area)).copy()
        target = sheet.range(str(area))
        target.paste("formats")  # and not "all", which would take away the user's notes
        target.paste("values", skip_blanks=True)


def constants(run: Run) -> Run:
    """The run, with blanks in place of its formulas."""
    if not run.formulas:
        return run
    return run._replace(
        values=[None if text else value for value, text in zip(run.values, run.formulas)], formulas=None
    )
