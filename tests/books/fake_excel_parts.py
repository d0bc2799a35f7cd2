"""What pyOpenVBA's Excel lacks: charts, page setup and a few properties. These only record what they are given."""

import re
from functools import partial

from openpyxl.utils.escape import unescape
from pyopenvba.apps.excel import Application, Range, Workbook, Worksheet
from pyopenvba.apps.excel._model import RowsOf, Workbooks
from pyopenvba.apps.excel._validation import Validation
from pyopenvba.interpreter._inventory import member_exists, type_known
from pyopenvba.interpreter._objects import VBAObject
from pyopenvba.interpreter._values import error

from see_addin.references import renamer


class Part:
    """Takes only the properties that Excel's type library gives to its class."""

    def __init__(self, kind, **properties):
        vars(self).update(kind=kind, **properties)

    def __setattr__(self, name, value):
        known = type_known(self.kind, "excel")  # lines and fills are in another library
        assert not known or member_exists(self.kind, name, "excel"), f"Excel's {self.kind} has no {name}"
        vars(self)[name] = value


class Parts(Part):
    def __init__(self, items=()):
        super().__init__("Collection", items=list(items))

    def __iter__(self):
        return iter(self.items)

    @property
    def Count(self):
        return len(self.items)

    def Item(self, key):
        found = [item for index, item in enumerate(self.items, 1) if key in (index, vars(item).get("Name"))]
        if not found:
            raise error(1004, "The item with the specified name wasn't found.")
        return found[0]

    def Add(self, left, top, width, height):
        self.items.append(Member(self, "ChartObject", Left=left, Top=top, Width=width, Height=height, Chart=Chart()))
        vars(self.items[-1])["Name"] = f"Chart {self.Count}"
        return self.items[-1]

    def NewSeries(self):
        line, fill = (Format(kind, ForeColor=Part("ColorFormat")) for kind in ("LineFormat", "FillFormat"))
        looks = Part("ChartFormat", Line=line, Fill=fill)
        self.items.append(Series(self, "Series", Format=looks, Border=Part("Border")))
        return self.items[-1]


class Member(Part):
    def __init__(self, owner, kind, **properties):
        super().__init__(kind, owner=owner, **properties)

    def Delete(self):
        self.owner.items.remove(self)


class Format(Part):
    def Solid(self):
        pass


class Series(Member):
    @property
    def Formula(self):
        x, y = (f"'{cells.sheet.name}'!{cells.vba_get('Address')}" for cells in (self.XValues, self.Values))
        return f"=SERIES(,{x},{y},1)"


class Chart(Part):
    def __init__(self):
        axes = {kind: Part("Axis", AxisTitle=Part("AxisTitle"), TickLabels=Part("TickLabels")) for kind in (1, 2)}
        title, legend = Part("ChartTitle"), Part("Legend")
        super().__init__("Chart", series=Parts(), axes=axes, ChartTitle=title, Legend=legend, _oleobj_=HasAxis(""))

    def SeriesCollection(self):
        return self.series

    def Axes(self, kind, group):
        return self.axes[kind]


class HasAxis(Part):
    """xlwings asks whether a chart has an axis through IDispatch itself."""

    def GetIDsOfNames(self, *_):
        return 0

    def Invoke(self, *_):
        return True


#: Properties with their first values, and methods that give a collection.
STORED = {
    (Application, "Hwnd"): lambda: 4242,
    (Workbook, "Date1904"): lambda: False,
    (Workbook, "PrecisionAsDisplayed"): lambda: False,
    (Workbook, "Charts"): Parts,
    (Worksheet, "Tab"): lambda: Part("Tab"),
    (Worksheet, "PageSetup"): lambda: Part("PageSetup"),
    (Worksheet, "ChartObjects"): Parts,
    (Worksheet, "PivotTables"): Parts,
    (Worksheet, "FormatConditions"): Parts,
}


def stored(target, name):
    kept = vars(target).setdefault("added", {})
    return kept[name] if name in kept else kept.setdefault(name, STORED[type(target), name]())


def member(target, name):
    """The method, or the getter of the property, that the model lacks; else None."""
    if (type(target), name) in STORED:
        return partial(stored, target, name)
    return partial(ADDED[type(target), name], target) if (type(target), name) in ADDED else None


def assign(target, name, value):
    if (type(target), name) in STORED:
        vars(target).setdefault("added", {})[name] = value
    elif (type(target), name) == (Worksheet, "Name"):
        _rename(target, value)
    elif name == "Formula" and isinstance(value, str) and (link := re.search(r"\[(.+?)\](.+?)'?!", value)):
        target.vba_set(name, value.replace(f"[{link[1]}]{link[2]}", _linked(target.sheet.book, *link.groups())))
    elif isinstance(target, VBAObject):
        target.vba_set(name, value)
    else:
        setattr(target, name, value)


def _special_cells(cells, *args, **named):
    if args != (-4174,):  # all that have a validation
        return cells.vba_get("SpecialCells", args, named)
    areas = [area for rule in cells.sheet.validations for area in rule.areas]
    if not areas:
        raise error(1004, "No cells were found.")
    return Range(cells.sheet, areas)


def _linked(book, source_book, source_sheet):
    """The model has no links between workbooks, so the values of the other's sheet are brought over."""
    used = book.application.workbooks_.Item(source_book).vba_get("Sheets", [source_sheet]).vba_get("UsedRange")
    used.vba_get("Copy")
    book.add_sheet("linked").vba_get("Range", [used.vba_get("Address")]).vba_get("PasteSpecial", [-4163])
    return "linked"


def _open(books, path, *options):
    """The model leaves the escapes of inline text, such as _x000D_, as they are."""
    book = books.Open(path)
    for cell in (cell for sheet in book.sheets_ for cell in sheet.cells_.values()):
        if isinstance(cell.value, str):
            cell.value = unescape(cell.value)
    return book


def _rename(sheet, name):
    """The model's references do not follow a rename. Excel's do, but for hyperlinks."""
    follow = renamer({sheet.name: name})
    sheet.vba_set("Name", name)
    for entry in sheet.book.names_.entries:
        entry.refers_to, sheet.book.names_.changed = follow(entry.refers_to), True
    for other in sheet.book.sheets_:
        for (row, column), cell in list(other.cells_.items()):
            if cell.formula and follow(cell.formula) != cell.formula:
                other.vba_get("Cells", [row, column]).vba_set("Formula", follow(cell.formula))
        for rule in other.validations:
            rule.formula1 = follow(rule.formula1)


def _shapes(sheet):
    names = [shape.vba_get("Name") for shape in sheet.vba_get("Shapes").vba_iterate()]
    names += ["Comment"] * len(sheet.notes) + [chart.Name for chart in stored(sheet, "ChartObjects")]
    return Parts(Part("Shape", Name=name) for name in names)


def _add_validation(validation, kind, style, operator, source):
    """The model has no list from another sheet, so the reference is kept as a list's text."""
    return validation.vba_get("Add", [kind, style, operator, source.removeprefix("=")])


ADDED = {
    (Range, "FormatConditions"): lambda cells: stored(cells.sheet, "FormatConditions"),
    (Range, "GetAddress"): lambda cells, *args: cells.vba_get("Address", args),
    (Range, "SpecialCells"): _special_cells,
    (RowsOf, "AutoFit"): lambda rows: None,  # the model cannot measure wrapped text
    (Validation, "Add"): _add_validation,
    (Workbooks, "Open"): _open,
    (Worksheet, "Shapes"): _shapes,
}
METHODS = {"ChartObjects", "PivotTables", *(name for _, name in ADDED)} - {"FormatConditions", "Shapes"}
