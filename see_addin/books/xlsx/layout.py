"""All of a worksheet but its cells and drawings: columns, panes, merges, lists and the alarm."""

from copy import deepcopy

from see_addin.areas import Written, parse_area, parse_areas, spell
from see_addin.books.dropdowns import Validation, make_room
from see_addin.books.rules import alarm_formula, column_width, is_alarm
from see_addin.books.xlsx.markup import (
    MAIN,
    RELATION_ID,
    RELATIONS,
    Element,
    add,
    child,
    find,
    insert,
    is_on,
    remove,
)
from see_addin.cells import Area, address
from see_addin.content import PRINT_SCALE, Dropdown, SheetChange

SHEET_ORDER = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr", "sheetProtection"),
    *("protectedRanges", "scenarios", "autoFilter", "sortState", "dataConsolidate", "customSheetViews", "mergeCells"),
    *("phoneticPr", "conditionalFormatting", "dataValidations", "hyperlinks", "printOptions", "pageMargins"),
    *("pageSetup", "headerFooter", "rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors"),
    *("smartTags", "drawing"),
)
_ATTACHMENTS = (
    *("drawing", "legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls", "tableParts"),
    *("customProperties", "AlternateContent"),
)


def new_sheet(change: SheetChange) -> bytes:
    color = f'<tabColor rgb="FF{change.tab_color}"/>' if change.tab_color else ""
    gridlines = "" if change.gridlines else ' showGridLines="0"'
    return (
        f'<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheetPr>{color}</sheetPr>'
        f'<dimension ref="A1"/><sheetViews><sheetView{gridlines} workbookViewId="0"/></sheetViews>'
        '<sheetFormatPr defaultRowHeight="15"/><sheetData/>'
        '<pageMargins left="0.5" right="0.5" top="0.6" bottom="0.6" header="0.3" footer="0.3"/>'
        f'<pageSetup scale="{PRINT_SCALE}" orientation="landscape"/></worksheet>'
    ).encode()


def detach(root: Element) -> None:
    """Make a sheet fit to be a copy: without what it keeps in other parts, and without the original's identity."""
    for name in _ATTACHMENTS:
        for element in root.findall("{*}" + name):
            root.remove(element)
    for element in root.findall(f".//*[@{RELATION_ID}]"):
        if element.tag.endswith("}pageSetup"):
            del element.attrib[RELATION_ID]
        elif element.tag.endswith("}pivotSelection"):
            element.getparent().remove(element)
        else:
            remove(element)
    for element in root.iter("{*}worksheet", "{*}sheetPr", "{*}sheetView"):
        for key in list(element.attrib):
            if key in ("codeName", "tabSelected") or key.endswith("}uid"):
                del element.attrib[key]


def cover(root: Element, written: Written) -> None:
    """Stretch the sheet's stated extent over what was written, and undo merges that would hide any of it."""
    if not written.rows:
        return
    for dimension in root.iterfind("{*}dimension"):
        old = parse_area(dimension.get("ref") or "A1")
        right = max(run.column + len(run.values) for runs in written.rows.values() for run in runs)
        dimension.set("ref", str(Area(0, 0, max(old.bottom, max(written.rows) + 1), max(old.right, right))))
    for merge in root.findall("{*}mergeCells/{*}mergeCell"):
        if written.hidden_by(parse_area(merge.get("ref"))):
            remove(merge)


def set_widths(root: Element, widths: dict[int, float]) -> None:
    """Entries cover ranges of columns, counted from 1; each is cut around the columns that change."""
    entries = child(root, "cols", SHEET_ORDER)
    numbers = sorted(column + 1 for column in widths)
    own: dict[int, Element] = {}
    for entry in list(entries):
        low, high = int(entry.get("min")), int(entry.get("max"))
        inside = [number for number in numbers if low <= number <= high] if low < high else [low] * (low - 1 in widths)
        starts = sorted({low, *inside, *(number + 1 for number in inside)} - {high + 1})
        entries.remove(entry)
        for start, stop in zip(starts, [*starts[1:], high + 1]):
            entries.append(piece := deepcopy(entry))
            piece.attrib.update({"min": str(start), "max": str(stop - 1)})
            own[start] = piece
    for number in numbers:
        entry = own[number] if number in own else add(entries, "col", min=number, max=number)
        entry.attrib.update({"width": f"{column_width(widths[number - 1]):g}", "customWidth": "1"})
    entries[:] = sorted(entries, key=lambda entry: int(entry.get("min")))


def freeze(root: Element, rows: int, columns: int) -> None:
    view = child(child(root, "sheetViews", SHEET_ORDER), "sheetView", ["sheetView"])
    view.set("workbookViewId", view.get("workbookViewId", "0"))
    splits = {key: str(number) for key, number in (("xSplit", columns), ("ySplit", rows)) if number}
    pane = find(view, "pane")
    if pane is not None and pane.get("state") == "frozen" and view.get("topLeftCell", "A1") == "A1":
        present = {key: pane.get(key) for key in ("xSplit", "ySplit") if pane.get(key, "0") != "0"}
        if present == splits:
            return
    for element in [*view.iterfind("{*}pane"), *view.iterfind("{*}selection")]:
        view.remove(element)
    if splits:
        view.attrib.pop("topLeftCell", None)
        active = ("bottom" if rows else "top") + ("Right" if columns else "Left")
        view.insert(0, add(view, "selection", pane=active))
        view.insert(
            0, add(view, "pane", **splits, topLeftCell=address(rows, columns), activePane=active, state="frozen")
        )


def add_dropdown(root: Element, dropdown: Dropdown) -> None:
    """Excel moves a list that draws on another sheet into an extension, where its cells are an element's text."""
    present = {
        element: Validation(
            parse_areas(element.get("sqref") or element.findtext("{*}sqref", "")),
            element.findtext("{*}formula1/{*}f") or element.findtext("{*}formula1", ""),
            element.get("type") == "list" and not is_on(element.get("showErrorMessage")),
        )
        for element in root.iter("{*}dataValidation")
    }
    before = {element: validation.areas for element, validation in present.items()}
    free = make_room(dropdown, present.values())
    for element, validation in present.items():
        if not validation.areas:
            remove(element)
        elif validation.areas != before[element]:
            if element.get("sqref"):
                element.set("sqref", spell(validation.areas))
            else:
                element.find("{*}sqref").text = spell(validation.areas)
    if free:
        entries = child(root, "dataValidations", SHEET_ORDER)
        entry = add(entries, "dataValidation", type="list", allowBlank=1, sqref=spell(free))
        add(entry, "formula1").text = dropdown.source
        entries.set("count", str(len(entries)))


def set_alarm(root: Element, cell: str, look: int) -> None:
    for rule in root.findall("{*}conditionalFormatting/{*}cfRule"):
        if is_alarm(rule.findtext("{*}formula", "")):
            remove(rule)
    priority = 1 + max((int(rule.get("priority", 0)) for rule in root.iter("{*}cfRule")), default=0)
    formatting = insert(root, "conditionalFormatting", SHEET_ORDER)
    formatting.set("sqref", cell)
    rule = add(formatting, "cfRule", type="expression", dxfId=look, priority=priority)
    add(rule, "formula").text = alarm_formula(cell)
