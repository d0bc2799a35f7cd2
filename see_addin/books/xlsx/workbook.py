"""The workbook part: its sheets, defined names, active tab and calculation settings."""

import re
from typing import NamedTuple

from see_addin.books.rules import name_taken, no_such_sheet
from see_addin.books.xlsx.markup import (
    MAIN,
    RELATION_ID,
    RELATIONS,
    SHEET_TYPES,
    Element,
    add,
    child,
    find,
    is_on,
    remove,
)
from see_addin.books.xlsx.package import Package
from see_addin.books.xlsx.theme import THEME_TYPE, theme_xml
from see_addin.problems import SeeError

#: The content type of the workbook part that Excel expects under each file extension.
FILE_TYPES = {
    ".xlsx": f"{SHEET_TYPES}.sheet.main+xml",
    ".xltx": f"{SHEET_TYPES}.template.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
    ".xltm": "application/vnd.ms-excel.template.macroEnabled.main+xml",
    ".xlam": "application/vnd.ms-excel.addin.macroEnabled.main+xml",
}
_ORDER = (
    *("fileVersion", "fileSharing", "workbookPr", "AlternateContent", "revisionPtr", "workbookProtection"),
    *("bookViews", "sheets", "functionGroups", "externalReferences", "definedNames", "calcPr"),
)
_SELECTED = re.compile(rb"""(<(?:\w+:)?sheetView\b[^>]*?)\s+tabSelected=["'](?:1|true)["']""")
_HEAD_BYTES = 16_384
_XLSXWRITER_CALC_ID = "124519"


class Tab(NamedTuple):
    name: str
    position: int
    kind: str
    part: str


class Workbook:
    def __init__(self, package: Package, part: str) -> None:
        self.package, self.part = package, part
        self._tabs: dict[str, Tab] | None = None
        root = package.tree(part)
        if root.tag.startswith("{http://purl.oclc.org/"):
            raise SeeError(
                "The workbook is saved as a Strict Open XML Spreadsheet, which cannot be updated.",
                "In Excel, choose Save As and the type Excel Workbook (.xlsx).",
            )
        if root.tag != f"{{{MAIN}}}workbook" or find(root, "sheets") is None:
            raise not_a_workbook()
        self.dates_from_1904 = any(is_on(entry.get("date1904")) for entry in root.iterfind("{*}workbookPr"))
        #: XlsxWriter stores 0 for every formula, and leaves the real result to Excel.
        self.stores_false_zeros = any(
            entry.get("calcId") == _XLSXWRITER_CALC_ID and is_on(entry.get("fullCalcOnLoad"))
            for entry in root.iterfind("{*}calcPr")
        )

    @classmethod
    def blank(cls) -> "Workbook":
        package, part = Package.empty(), "xl/workbook.xml"
        view = '<bookViews><workbookView xWindow="0" yWindow="0" windowWidth="24000" windowHeight="14000"/></bookViews>'
        xml = f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><workbookPr/>{view}<sheets/></workbook>'
        package.add(part, FILE_TYPES[".xlsx"], xml.encode())
        package.link("", "officeDocument", part)
        package.link(part, "theme", package.create("xl/theme/theme{}.xml", THEME_TYPE, theme_xml()))
        return cls(package, part)

    @property
    def tabs(self) -> dict[str, Tab]:
        """The sheets in order, by their names in lower case."""
        if self._tabs is None:
            links = {link.id: (link.kind, link.part) for link in self.package.links(self.part)}
            self._tabs = {
                entry.get("name").lower(): Tab(entry.get("name"), place, *links.get(entry.get(RELATION_ID), ("", "")))
                for place, entry in enumerate(find(self.package.tree(self.part), "sheets"))
            }
        return self._tabs

    def tab(self, name: str) -> Tab:
        if name.lower() not in self.tabs:
            raise no_such_sheet(name)
        return self.tabs[name.lower()]

    def _entries(self) -> Element:
        """The list of sheets, to change."""
        self._tabs = None
        return find(self.package.edit(self.part), "sheets")

    def add_sheet(self, name: str, content: bytes, hidden: bool = False) -> Tab:
        if name.lower() in self.tabs:
            raise name_taken(name)
        part = self.package.create("xl/worksheets/sheet{}.xml", f"{SHEET_TYPES}.worksheet+xml", content)
        entries = self._entries()
        number = 1 + max((int(entry.get("sheetId", 0)) for entry in entries), default=0)
        entry = add(entries, "sheet", name=name, sheetId=number, **({"state": "hidden"} if hidden else {}))
        entry.set(RELATION_ID, self.package.link(self.part, "worksheet", part))
        return self.tab(name)

    def rename(self, renames: dict[str, str]) -> None:
        new_names = {self.tab(old).position: new for old, new in renames.items()}
        names = [new_names.get(tab.position, tab.name).lower() for tab in self.tabs.values()]
        for position, new in new_names.items():
            if names.count(new.lower()) > 1:
                raise name_taken(new)
            self._entries()[position].set("name", new)

    def delete(self, name: str) -> None:
        position = self.tab(name).position
        entries = self._entries()
        entries.remove(entry := entries[position])
        root = entries.getparent()
        for defined in root.findall("{*}definedNames/{*}definedName[@localSheetId]"):
            owner = int(defined.get("localSheetId"))
            if owner == position:
                remove(defined)
            elif owner > position:
                defined.set("localSheetId", str(owner - 1))
        for view in root.iterfind("{*}bookViews/{*}workbookView"):
            for key in ("activeTab", "firstSheet"):
                if int(view.get(key, 0)) >= max(position, 1):
                    view.set(key, str(int(view.get(key)) - 1))
        self.package.unlink(self.part, [entry.get(RELATION_ID)])

    def names(self) -> dict[tuple[str, str], str]:
        """What each defined name stands for, by the sheet that owns it ("" for none) and the name."""
        owners = {str(tab.position): tab.name for tab in self.tabs.values()}
        defined = self.package.tree(self.part).iterfind("{*}definedNames/{*}definedName")
        return {(owners.get(entry.get("localSheetId"), ""), entry.get("name")): entry.text or "" for entry in defined}

    def _view(self) -> Element:
        return child(child(self.package.edit(self.part), "bookViews", _ORDER), "workbookView", ["workbookView"])

    def visible_tab(self) -> str | None:
        """The active sheet if it is visible, else the first that is, else the first."""
        entries = list(self._entries())
        active = int(self._view().get("activeTab", 0))
        shown = [entry for entry in entries[active : active + 1] + entries if entry.get("state") in (None, "visible")]
        return next((entry.get("name") for entry in shown + entries), None)

    def activate(self, name: str) -> None:
        """Select that sheet alone: what a user types into one of several selected sheets goes into them all."""
        chosen = self.tab(name)
        for tab in self.tabs.values():
            if tab.part not in self.package:
                continue
            selected = _SELECTED.search(self.package.start(tab.part, _HEAD_BYTES))
            if selected and tab != chosen:
                self.package.write(tab.part, _SELECTED.sub(rb"\1", self.package.read(tab.part), count=1))
            elif tab == chosen and not selected:
                view = rb"""(<(?:\w+:)?sheetView\b)(?:([^>]*?)\s+tabSelected=["']\w+["'])?"""
                self.package.write(
                    tab.part, re.sub(view, rb'\1 tabSelected="1"\2', self.package.read(tab.part), count=1)
                )
        self._entries()[chosen.position].attrib.pop("state", None)
        view_element = self._view()
        view_element.set("activeTab", str(chosen.position))
        if int(view_element.get("firstSheet", 0)) > chosen.position:
            view_element.set("firstSheet", str(chosen.position))

    def ask_for_recalculation(self) -> None:
        settings = child(self.package.edit(self.part), "calcPr", _ORDER)
        if settings.get("calcId") == _XLSXWRITER_CALC_ID and not self.stores_false_zeros:
            settings.set("calcId", "0")  # or true zeros stored by Excel 2007 would pass for XlsxWriter's
        settings.set("fullCalcOnLoad", "1")
        self.package.unlink(self.part, [link.id for link in self.package.links(self.part, "calcChain")])

    @property
    def has_macros(self) -> bool:
        return any(self.package.links(self.part, kind) for kind in ("vbaProject", "xlMacrosheet", "xlIntlMacrosheet"))

    def declare_as(self, extension: str) -> None:
        if self.package.content_type(self.part) != FILE_TYPES[extension]:
            self.package.add(self.part, FILE_TYPES[extension], self.package.read(self.part))


def not_a_workbook() -> SeeError:
    return SeeError(
        "The file is not an Excel workbook.",
        "Open it in Excel, and use Save As with the type Excel Workbook (.xlsx).",
    )
