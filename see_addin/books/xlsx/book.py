"""A workbook file, held in memory from when it is opened until it is saved."""

from functools import cached_property
from pathlib import Path

from see_addin.areas import Written, parse_area
from see_addin.books.rules import check_new_names, not_a_worksheet, shown_text, stored_text
from see_addin.books.table_headers import reconcile
from see_addin.books.xlsx import layout
from see_addin.books.xlsx.archive import seal, zipped
from see_addin.books.xlsx.drawings import carries_users_objects, replace_charts
from see_addin.books.xlsx.foreign import carried_over, home_for
from see_addin.books.xlsx.mentions import follow, is_mentioned
from see_addin.books.xlsx.opening import file_content, reporting_damage, workbook_in
from see_addin.books.xlsx.reading import Reader
from see_addin.books.xlsx.rows import CellWriter, patch_rows
from see_addin.books.xlsx.saving import Stamp, free_name, real, stamp, store
from see_addin.books.xlsx.sheet_xml import SheetXml
from see_addin.books.xlsx.styles import Styles
from see_addin.books.xlsx.workbook import FILE_TYPES, Tab, Workbook
from see_addin.cells import Area, Grid, address
from see_addin.content import Changes, Run, SheetChange
from see_addin.problems import SeeError


class FileBook:
    uncalculated_remedy = "Open the workbook in Excel, save it, and run again."
    keeps_formulas = True
    on_screen = False

    def __init__(self, workbook: Workbook) -> None:
        #: Where a run in place saves: the file itself, or a new one beside it if its format cannot be updated.
        self.home = Path("Book.xlsx")
        self._workbook, self._package = workbook, workbook.package
        self._reader = Reader(workbook)
        self._source: Path | None = None
        self._stamps: dict[Path, Stamp] = {}  # files as they were when we last read or wrote them

    @classmethod
    def blank(cls) -> "FileBook":
        """A new workbook with no sheets yet."""
        return cls(Workbook.blank())

    @classmethod
    def open(cls, path: Path) -> "FileBook":
        before = stamp(path)
        data = file_content(path)
        with reporting_damage():
            workbook = workbook_in(data)
            book = cls(workbook) if workbook else cls.blank()
            if not workbook:
                book.apply(carried_over(data))
            in_place = workbook and path.suffix.lower() in FILE_TYPES
            book.home = path if in_place else home_for(path, book._own_extension())
        book._source = path
        book._stamps[real(book.home)] = before if in_place else stamp(book.home)
        return book

    def sheet_names(self) -> list[str]:
        return [tab.name for tab in self._workbook.tabs.values()]

    def read(self, sheet: str, formulas: bool = False) -> Grid:
        with reporting_damage():
            return self._reader.read(self._workbook.tab(sheet), formulas)

    def names(self) -> dict[tuple[str, str], str]:
        return self._workbook.names()

    def tables(self) -> dict[str, str]:
        with reporting_damage():
            return {
                self._package.tree(link.part).get("displayName"): tab.name
                for tab in self._workbook.tabs.values()
                if tab.kind == "worksheet"
                for link in self._package.links(tab.part, "table")
            }

    def in_use(self, sheet: str, ignoring: list[str], within: Area | None = None) -> bool:
        with reporting_damage():
            part = self._workbook.tab(sheet).part
            carries = not within and carries_users_objects(self._package, part)
            return carries or is_mentioned(self._workbook, sheet, ignoring, within)

    def apply(self, changes: Changes) -> None:
        check_new_names(changes)
        workbook = self._workbook
        self._reader = Reader(workbook)
        with reporting_damage():
            if changes.renames:
                workbook.rename(changes.renames)
                follow(self._package, changes.renames)
            for original, name in changes.copies.items():
                copy = SheetXml.split(self._package.read(self._worksheet(original).part))
                layout.detach(copy.root)
                workbook.add_sheet(name, copy.joined())
            for name in changes.deletions:
                workbook.delete(name)
            if changes.deletions:
                follow(self._package, dict.fromkeys(changes.deletions))
            was_empty = not workbook.tabs
            for change in changes.sheets:
                self._change_sheet(change)
            if active := changes.activate or ((was_empty or changes.deletions) and workbook.visible_tab()):
                workbook.activate(active)
            workbook.ask_for_recalculation()

    def save(self, path: Path) -> Path:
        """Write the file, and return where.

        That is another name if the path's file is open, read-only or changed since it was read, or if Excel would
        refuse this workbook under the path's extension.
        """
        if not self._workbook.tabs:
            self.apply(Changes(sheets=[SheetChange("Sheet1")]))
        converted = self._source if self._source != self.home else None
        if converted and real(path) == real(converted):
            path = self.home
        if path.is_dir():
            raise SeeError(f"{path} is a folder.", "Give the name of a file to save.")
        extension = path.suffix.lower()
        if extension not in FILE_TYPES or (self._workbook.has_macros and not extension.endswith("m")):
            stem = path.stem if extension in (*FILE_TYPES, ".xls", ".xlsb", ".ods", ".csv") else path.name
            path = free_name(path.with_name(stem + self._own_extension()))
        self._workbook.declare_as(path.suffix.lower())
        members = self._package.members()
        content = zipped(
            members, seal((member.crc for member in members.values()), converted.name) if converted else b""
        )
        now = stamp(path)
        saved = store(content, path, now is None or self._stamps.get(real(path), now) == now, self._source)
        self._stamps[real(saved)] = stamp(saved)
        return saved

    def _own_extension(self) -> str:
        return ".xlsm" if self._workbook.has_macros else ".xlsx"

    @cached_property
    def _styles(self) -> Styles:
        return Styles(self._workbook)

    def _worksheet(self, name: str) -> Tab:
        tab = self._workbook.tab(name)
        if tab.kind != "worksheet":
            raise not_a_worksheet(tab.name)
        return tab

    def _change_sheet(self, change: SheetChange) -> None:
        if change.name.lower() not in self._workbook.tabs:
            self._workbook.add_sheet(change.name, layout.new_sheet(change), change.hidden)
        tab = self._worksheet(change.name)
        sheet = SheetXml.split(self._package.read(tab.part))
        written = Written(change.runs)
        writer = CellWriter(tab.name, self._styles, self._workbook.dates_from_1904)
        sheet.rows = patch_rows(sheet.rows, change, written, writer)
        if mends := self._rename_table_columns(tab, change, written):
            sheet.rows = patch_rows(sheet.rows, SheetChange(tab.name), Written(mends), writer)
        layout.cover(sheet.root, written)
        if change.widths:
            layout.set_widths(sheet.root, change.widths)
        if change.freeze:
            layout.freeze(sheet.root, *change.freeze)
        for dropdown in change.dropdowns:
            layout.add_dropdown(sheet.root, dropdown)
        if change.alarm:
            layout.set_alarm(sheet.root, address(*change.alarm), self._styles.alarm)
        if change.charts is not None:
            replace_charts(self._package, tab, sheet.root, change.charts, written)
        self._package.write(tab.part, sheet.joined())

    def _rename_table_columns(self, tab: Tab, change: SheetChange, written: Written) -> list[Run]:
        """Returns the header cells that are still to write."""
        mends = []
        for link in self._package.links(tab.part, "table"):
            table = self._package.tree(link.part)
            if table.get("headerRowCount") == "0":
                continue
            columns = table.findall("{*}tableColumns/{*}tableColumn")
            old_names = [shown_text(column.get("name")) for column in columns]
            names, runs = reconcile(parse_area(table.get("ref")), old_names, change, written)
            mends += runs
            for column, old, new in zip(columns, old_names, names):
                if new != old:
                    column.set("name", stored_text(new).replace("\n", "_x000a_"))
                    self._package.write(link.part, table)
        return mends
