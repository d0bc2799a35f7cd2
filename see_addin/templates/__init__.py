"""The working sheets of a new workbook. Each template is a module here with a function ``sheets()``."""

from importlib import import_module
from typing import TYPE_CHECKING

from see_addin.content import Changes
from see_addin.periods import Axis
from see_addin.sheets.names import HELP, find_sheet
from see_addin.templates import blank
from see_addin.templates.blank import blank_axis
from see_addin.templates.help_sheet import help_sheet

if TYPE_CHECKING:
    from see_addin.books.base import Book

__all__ = ["add_working_sheets", "blank_axis", "show_help"]


def add_working_sheets(book: "Book", template: str = "blank", axis: Axis | None = None) -> list[str]:
    """Add those of a template's sheets that the workbook lacks, and name them. ``axis`` is for the blank one."""
    sheets = blank.sheets(axis) if template == "blank" else import_module(f"{__name__}.{template}").sheets()
    present = book.sheet_names()
    missing = [sheet for sheet in (*sheets, help_sheet()) if not find_sheet(sheet.name, present)]
    if missing:
        book.apply(Changes(sheets=missing, activate=missing[0].name if book.on_screen else None))
    return [sheet.name for sheet in missing]


def show_help(book: "Book") -> None:
    found = find_sheet(HELP, book.sheet_names())
    book.apply(Changes(sheets=[] if found else [help_sheet()], activate=found or HELP))
