"""Formats that can be read but not updated: .xls, .xlsb and .ods. Their values go into a new workbook."""

from collections.abc import Iterator
from io import BytesIO
from itertools import count, groupby
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from see_addin.books.rules import BAD_IN_SHEET_NAME, MAX_SHEET_NAME, check_span, cut
from see_addin.books.xlsx.archive import seal
from see_addin.books.xlsx.reading import values_of
from see_addin.books.xlsx.saving import other_names
from see_addin.cells import Value
from see_addin.content import Changes, Run, SheetChange


def _runs(rows: list[list[Value]]) -> Iterator[Run]:
    for number, row in enumerate(rows):
        column = 0
        for blank, group in groupby(row, lambda value: value is None):
            values = list(group)
            if not blank:
                yield Run(number, column, values)
            column += len(values)


def _legal_name(name: str, taken: list[str]) -> str:
    """OpenDocument allows names that Excel does not."""
    name = BAD_IN_SHEET_NAME.sub("_", name)
    endings = ("" if number == 1 else f" ({number})" for number in count(1))
    names = (cut(name, MAX_SHEET_NAME - len(ending)).rstrip("'") + ending for ending in endings)
    return next(name for name in names if name and name.lower() not in map(str.lower, taken))


def carried_over(data: bytes) -> Changes:
    """The changes that give a blank workbook the file's values."""
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    changes = Changes()
    for facts in book.sheets_metadata:
        if facts.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(facts.name, load_merged_cells=False)
        check_span(facts.name, [sheet.end or (0, 0)], sheet.height * sheet.width)
        name = _legal_name(facts.name, [change.name for change in changes.sheets])
        runs = list(_runs(values_of(sheet)[0]))
        changes.sheets.append(SheetChange(name, runs=runs, hidden=facts.visible != SheetVisibleEnum.Visible))
    return changes


def _is_untouched_result(path: Path, source: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == seal((entry.CRC for entry in archive.infolist()), source.name)
    except (OSError, BadZipFile):
        return False


def home_for(source: Path, extension: str) -> Path:
    """A name beside the source that is free, or holds an earlier result from it that nobody has saved since."""
    names = other_names(source.with_suffix(extension))
    return next(path for path in names if path != source and (not path.exists() or _is_untouched_result(path, source)))
