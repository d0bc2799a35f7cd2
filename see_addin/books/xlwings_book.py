"""The adapter for a workbook that is open in Excel."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from see_addin.books.rules import check_new_names, check_span, grid_of, name_taken, no_such_sheet
from see_addin.books.xlsx import FileBook
from see_addin.books.xlwings_cells import staged, without_dates, write_cells
from see_addin.books.xlwings_layout import lay_out, replace_charts
from see_addin.books.xlwings_native import Native, native, refuse_filter
from see_addin.books.xlwings_reading import areas_at, bands, defined_names, formulas_in, references
from see_addin.cells import Area, Grid, Value
from see_addin.content import CHART_PREFIX, Changes, SheetChange
from see_addin.problems import SeeError
from see_addin.references import refers_to, renamer

if TYPE_CHECKING:
    import xlwings

#: Excel will not delete the last sheet in view, so this stands in until the new ones are there.
SPARE_SHEET = "see.spare"


class XlwingsBook:
    """Reads what Excel holds now, saved or not, and changes it in place. It never saves."""

    uncalculated_remedy = "Press F9 to calculate the workbook."
    keeps_formulas = True
    on_screen = True

    def __init__(self, book: "xlwings.Book", excel: Native | None = None) -> None:
        self._book: Any = book
        self._app: Any = book.app
        self._excel = excel or native()
        self._calculated = False
        self._names: list[str] = []  # as last seen

    def sheet_names(self) -> list[str]:
        self._names = [self._excel.get(sheet, "Name") for sheet in self._excel.items(self._book.api, "Sheets")]
        return list(self._names)

    def read(self, sheet: str, formulas: bool = False) -> Grid:
        sheet = self._spelled(sheet)
        if self._is_chart(sheet):
            return Grid(sheet, [])
        self._calculate()
        filled: dict[tuple[int, int], Value] = {}
        texts = {}
        for area, block in bands(self._book.sheets[sheet]):
            for row, values in enumerate(self._excel.values(block), area.top):
                filled.update(((row, at), value) for at, value in enumerate(values, area.left) if value is not None)
            for place, text in formulas_in(area, block) if formulas else ():
                if filled.get(place) != text:  # else it is text that starts with =
                    texts[place] = text[1:]
        check_span(sheet, filled, len(filled))
        return replace(grid_of(sheet, [], filled), formulas=texts)

    def names(self) -> dict[tuple[str, str], str]:
        return defined_names(self._excel, self._book)

    def tables(self) -> dict[str, str]:
        return {table.name: sheet.name for sheet in self._book.sheets for table in sheet.tables}

    def in_use(self, sheet: str, ignoring: list[str], within: Area | None = None) -> bool:
        excel, sheet = self._excel, self._spelled(sheet)
        if self._is_chart(sheet):
            return True
        shapes = excel.items(self._book.sheets[sheet].api, "Shapes")  # charts, pictures and comments alike
        if not within and any(not excel.get(shape, "Name").startswith(CHART_PREFIX) for shape in shapes):
            return True
        texts = references(excel, self._book, {name.lower() for name in (sheet, *ignoring)})
        return any(refers_to(text, sheet, within) for text in texts if isinstance(text, str) and "!" in text)

    def selection(self) -> tuple[str, list[Area]]:
        """The sheet in front and the areas selected on it; none if a chart or a shape is selected."""
        sheet = self._active_sheet()
        try:
            selected = self._app.selection
        except AttributeError:  # on Windows: what is selected has no address
            selected = None
        return sheet, [] if selected is None else areas_at(selected.address)

    def apply(self, changes: Changes) -> None:
        excel, sheets = self._excel, self._book.sheets
        self._refuse_obstacles(changes)
        with self._app.properties(screen_updating=False, enable_events=False, display_alerts=False):
            excel.show(self._book, self._active_sheet())
            front, selected = self.selection()
            new = self._restructure(changes)
            if changes.sheets:
                self._write(changes.sheets, new)
            front = changes.renames.get(front, front)
            if front not in changes.deletions:
                excel.show(self._book, front)
                for area in selected[:1]:  # pasting moved the selection
                    sheets[front].range(str(area)).select()
            if changes.activate:
                sheets[changes.activate].visible = True
                excel.show(self._book, changes.activate)
            for change in changes.sheets:
                if change.hidden and change.name in new and change.name != changes.activate:
                    sheets[change.name].visible = False
            self._calculated = False
            self._calculate()

    def _restructure(self, changes: Changes) -> list[str]:
        """Rename, copy, delete and add sheets, and return the names of those added."""
        excel, sheets = self._excel, self._book.sheets
        for old, name in changes.renames.items():
            sheets[old].name = name
        follow = renamer(changes.renames)  # Excel mends every reference but hyperlinks
        for sheet in sheets if changes.renames else ():
            for link in excel.items(sheet.api, "Hyperlinks"):
                place = excel.get(link, "SubAddress")
                if isinstance(place, str) and follow(place) != place and not excel.get(link, "Address"):
                    excel.put(link, "SubAddress", follow(place))
        for old, name in changes.copies.items():
            sheets[old].copy(after=sheets[-1], name=name)
        if changes.deletions:
            excel.add_sheet(self._book, SPARE_SHEET)
        for name in changes.deletions:
            sheets[name].visible = True
            sheets[name].delete()
        present = {name.casefold() for name in self.sheet_names()}
        new = [change.name for change in changes.sheets if change.name.casefold() not in present]
        for name in new:  # all before any formula: Excel takes an unknown sheet for a file, and asks for it
            excel.add_sheet(self._book, name)
        if changes.deletions:
            sheets[SPARE_SHEET].delete()
        return new

    def _write(self, changes: list[SheetChange], new: list[str]) -> None:
        excel, sheets = self._excel, self._book.sheets
        from_1904 = excel.get(self._book.api, "Date1904")
        changes = [replace(change, runs=list(without_dates(change.runs, from_1904))) for change in changes]
        with staged(excel, self._app, changes, from_1904) as stages:
            for change, stage in zip(changes, stages):
                write_cells(sheets[change.name], stage, change, change.name in new)
        for change in changes:
            lay_out(excel, sheets[change.name], change, change.name in new)
        for change in changes:
            if change.charts is not None:
                replace_charts(excel, sheets[change.name], change.charts)

    def _refuse_obstacles(self, changes: Changes) -> None:
        """Whatever would stop the writing half way, or falsify it, stops it before it starts."""
        excel, api, names = self._excel, self._book.api, self.sheet_names()
        check_new_names(changes)
        FileBook.blank().apply(Changes(sheets=changes.sheets))  # refuses what exceeds Excel's limits
        left = {name.casefold() for name in names} - {name.casefold() for name in changes.renames}
        for name in (*changes.renames.values(), *changes.copies.values()):
            if name.casefold() in left:
                raise name_taken(name)
        kept = {changes.renames.get(name, name).casefold(): name for name in names if name not in changes.deletions}
        targets = [kept.get(change.name.casefold()) for change in changes.sheets]
        restructures = changes.renames or changes.copies or changes.deletions or None in targets
        if restructures and excel.get(api, "ProtectStructure"):
            raise SeeError(
                "The workbook is protected, so sheets cannot be added to it.",
                "Turn off Review > Protect Workbook, then try again.",
            )
        if changes.sheets and excel.get(api, "PrecisionAsDisplayed"):
            raise SeeError(
                "This workbook rounds every number to the digits shown, which would falsify the results.",
                "Turn off 'Set precision as displayed' in Excel's options, then try again.",
            )
        for name in filter(None, targets):
            if self._is_chart(name):
                raise SeeError(f"The sheet {name} is a chart, so it has no cells to write.", "Rename it.")
            sheet = self._book.sheets[name]
            if excel.get(sheet.api, "ProtectContents"):
                raise SeeError(
                    f"The sheet {name} is protected, so results cannot be written on it.",
                    "On that sheet choose Review > Unprotect Sheet, then try again.",
                )
            refuse_filter(excel, sheet)

    def _spelled(self, sheet: str) -> str:
        for name in self._names if sheet in self._names else self.sheet_names():
            if name.casefold() == sheet.casefold():
                return name
        raise no_such_sheet(sheet)

    def _is_chart(self, sheet: str) -> bool:
        return any(self._excel.get(chart, "Name") == sheet for chart in self._excel.items(self._book.api, "Charts"))

    def _active_sheet(self) -> str:
        return str(self._excel.get(self._book.api, "ActiveSheet.Name"))

    def _calculate(self) -> None:
        """Under manual calculation, cells may show the results of inputs that have since changed."""
        if not self._calculated and self._app.calculation == "manual":
            self._app.calculate()
        self._calculated = True
