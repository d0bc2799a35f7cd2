"""Every place in an openpyxl Workbook that can refer to a sheet."""

from collections.abc import Iterator, Mapping
from typing import Any

from openpyxl.descriptors.serialisable import Serialisable
from openpyxl.worksheet.worksheet import Worksheet

from see_addin.cells import Area
from see_addin.references import refers_to, renamer

Site = tuple[Any, str]  # an object, and its attribute that holds a formula or a list of them


def _chart_sites(node: Any) -> Iterator[Site]:
    if isinstance(node, list | tuple):
        for item in node:
            yield from _chart_sites(item)
    elif isinstance(node, Serialisable):
        if hasattr(node, "f"):
            yield node, "f"
        yield from _chart_sites([value for key, value in vars(node).items() if key not in ("_charts", "plot_area")])


def _worksheet_sites(sheet: Worksheet) -> Iterator[Site]:
    for cell in sheet._cells.values():
        if cell.data_type == "f":
            yield (cell, "value") if isinstance(cell.value, str) else (cell.value, "text")
        if cell.hyperlink:
            yield from ((cell.hyperlink, key) for key in ("location", "target") if _is_inward(cell.hyperlink, key))
    yield from ((name, "attr_text") for name in sheet.defined_names.values())
    for validation in sheet.data_validations.dataValidation:
        yield from ((validation, "formula1"), (validation, "formula2"))
    yield from ((rule, "formula") for formatting in sheet.conditional_formatting for rule in formatting.rules)
    for table in sheet.tables.values():
        for column in table.tableColumns:
            yield from ((formula, "attr_text") for formula in (column.calculatedColumnFormula, column.totalsRowFormula))


def _is_inward(link: Any, key: str) -> bool:
    return (link.target or "").startswith("#") if key == "target" else not link.target


def _formulas(workbook: Any, sheets: list[Any]) -> Iterator[tuple[Site, str | list[str]]]:
    sites: list[Site] = [(name, "attr_text") for name in workbook.defined_names.values()]
    for sheet in sheets:
        sites.extend(_chart_sites([chart._charts for chart in sheet._charts]))
        if isinstance(sheet, Worksheet):
            sites.extend(_worksheet_sites(sheet))
    # A site that is reached twice would follow a rename twice.
    for holder, key in {(id(holder), key): (holder, key) for holder, key in sites}.values():
        if formula := getattr(holder, key, None):
            yield (holder, key), list(formula) if isinstance(formula, list | tuple) else str(formula)


def _pivot_sources(sheets: list[Any]) -> list[Any]:
    pivots = (pivot for sheet in sheets for pivot in getattr(sheet, "_pivots", ()))
    sources = {id(source): source for pivot in pivots if (source := pivot.cache.cacheSource.worksheetSource)}
    return [source for source in sources.values() if source.sheet]


def is_mentioned(workbook: Any, sheet: str, ignoring: list[str], within: Area | None) -> bool:
    ignored = {name.lower() for name in (sheet, *ignoring)}
    others = [workbook[name] for name in workbook.sheetnames if name.lower() not in ignored]
    return any(source.sheet.lower() == sheet.lower() for source in _pivot_sources(others)) or any(
        refers_to(formula if isinstance(formula, str) else ",".join(formula), sheet, within)
        for _, formula in _formulas(workbook, others)
    )


def follow(workbook: Any, renames: Mapping[str, str | None]) -> None:
    """Point every reference at the sheets' new names. A sheet whose new name is None is gone."""
    rename = renamer(renames)
    sheets = [workbook[name] for name in workbook.sheetnames]
    for (holder, key), old in _formulas(workbook, sheets):
        new = rename(old) if isinstance(old, str) else [rename(formula) for formula in old]
        if new != old:
            setattr(holder, key, new)
    new_names = {old.lower(): new for old, new in renames.items()}
    for source in _pivot_sources(sheets):
        source.sheet = new_names.get(source.sheet.lower()) or source.sheet
