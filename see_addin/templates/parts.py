"""The input sheets that templates are made of."""

import csv
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

from see_addin.cells import Area, Value
from see_addin.content import Dropdown, Run, SheetChange, Style
from see_addin.engine.settings import SETTINGS
from see_addin.sheets.inputs.scenarios_sheet import HEADERS
from see_addin.sheets.names import DATA, MODEL, SCENARIOS
from see_addin.sheets.names import SETTINGS as SETTINGS_SHEET
from see_addin.sheets.page import HEADER, HEADER_RIGHT, HEADING, NOTE, TITLE, numeric, series_format
from see_addin.templates.help_sheet import change_list, option_list

HEADER_ROW = 2
#: Excel takes what is typed in such a cell as it stands, even with a leading = or -.
TEXT = Style("@")
ASSUMPTION_COLOR = "0000FF"
_SPARE_ROWS = 100


class DataRow(NamedTuple):
    description: str
    unit: str
    code: str
    values: Mapping[Value, float]  # by period, as in the header


def read_csv(name: str) -> dict[str, list[str]]:
    """The columns of a file in the package's data folder."""
    header, *rows = csv.reader(files(__package__).joinpath("data", name).read_text("utf-8").splitlines())
    return dict(zip(header, map(list, zip(*rows))))


def series(periods: Sequence[Value], texts: Sequence[str]) -> dict[Value, float]:
    return {period: float(text) for period, text in zip(periods, texts) if text}


def titled(name: str, title: str, note: str) -> SheetChange:
    return SheetChange(name, runs=[Run(0, 0, [title], TITLE), Run(1, 0, [note], NOTE)])


def data_sheet(
    title: str, note: str, periods: Sequence[Value], rows: Sequence[DataRow | str], last_actual: Value = None
) -> SheetChange:
    """A text among the rows is a section heading. Assumptions, after ``last_actual``, are blue."""
    sheet = titled(DATA, title, note)
    history = len(periods) if last_actual is None else periods.index(last_actual) + 1
    sheet.runs += [
        Run(HEADER_ROW, 0, ["Description", "Unit", "Code"], HEADER),
        Run(HEADER_ROW, 3, periods, HEADER_RIGHT),
    ]
    for line, row in enumerate(rows, HEADER_ROW + 1):
        if isinstance(row, str):
            sheet.runs.append(Run(line, 0, [row], HEADING))
            continue
        number_format = series_format(row.values.values())
        values = [row.values.get(period) for period in periods]
        sheet.runs += [Run(line, 0, [row.description, row.unit or None]), Run(line, 2, [row.code], Style(bold=True))]
        sheet.runs.append(Run(line, 3, values[:history], numeric(number_format)))
        if values[history:]:
            sheet.runs.append(Run(line, 3 + history, values[history:], numeric(number_format, ASSUMPTION_COLOR)))
    longest = max((len(row.description) for row in rows if isinstance(row, DataRow)), default=30)
    sheet.widths = {0: longest + 3.0, 1: 16.0, 2: 14.0} | dict.fromkeys(range(3, 3 + len(periods)), 11.0)
    sheet.freeze = (HEADER_ROW + 1, 3)
    return sheet


def model_sheet(title: str, rows: Sequence[Sequence[str] | str], terms: int = 6) -> SheetChange:
    """A row is its description, Y, options and terms; a text alone is a section heading."""
    sheet = titled(
        MODEL, title, "One equation a row, in any order. The see.help sheet lists the option types and terms."
    )
    terms = max([terms, *(len(row) - 3 for row in rows if not isinstance(row, str))])
    headers = ["Description", "Y", "Option Type", *(f"X{number + 1}" for number in range(terms))]
    sheet.runs.append(Run(HEADER_ROW, 0, headers, HEADER))
    widths = [30.0, 12.0, 18.0, *[16.0] * terms]
    for line, row in enumerate([*rows, *[()] * _SPARE_ROWS], HEADER_ROW + 1):
        if isinstance(row, str):
            sheet.runs.append(Run(line, 0, [row], HEADING))
            continue
        sheet.runs.append(Run(line, 0, [text or None for text in (*row, *[""] * (len(headers) - len(row)))], TEXT))
        widths = [max(width, min(len(text) + 2.0, 75.0)) for width, text in zip(widths, (*row, *[""] * len(widths)))]
    sheet.widths, sheet.freeze = dict(enumerate(widths)), (HEADER_ROW + 1, 2)
    sheet.dropdowns = [Dropdown(Area(HEADER_ROW + 1, 2, HEADER_ROW + 2001, 3), option_list())]
    return sheet


def settings_sheet(values: Mapping[str, Value]) -> SheetChange:
    sheet = titled(SETTINGS_SHEET, "Settings", "Every setting may be left blank.")
    sheet.runs.append(Run(HEADER_ROW, 0, ["Setting", "Value", "Meaning"], HEADER))
    for line, (name, meaning) in enumerate(SETTINGS.items(), HEADER_ROW + 1):
        value = Run(line, 1, [values.get(name)], Style(color=ASSUMPTION_COLOR, align="left"))
        sheet.runs += [Run(line, 0, [name], Style(bold=True)), value, Run(line, 2, [meaning], NOTE)]
    sheet.widths = {0: 20.0, 1: max([16.0, *(len(str(value)) + 3.0 for value in values.values())]), 2: 100.0}
    return sheet


def scenarios_sheet(rows: Sequence[Sequence[Value]] = ()) -> SheetChange:
    """A row has a value for each header, and may end with a note."""
    note = "Only what differs from the base run, one change a row. The see.help sheet lists the kinds of change."
    sheet = titled(SCENARIOS, "Scenarios", note)
    headers = [*HEADERS, "Note"]
    sheet.runs.append(Run(HEADER_ROW, 0, headers, HEADER))
    for line, row in enumerate(rows, HEADER_ROW + 1):
        value = Style("0.0%" if row[2] == "grow" else "General", color=ASSUMPTION_COLOR, align="left")
        styles = [Style(bold=True), *[Style(align="left")] * 4, value, Style(), Style(), NOTE]
        sheet.runs += [Run(line, column, [cell], style) for column, (cell, style) in enumerate(zip(row, styles))]
    sheet.widths = dict(enumerate([20.0, 16.0, 14.0, 10.0, 10.0, 12.0, 16.0, 16.0, 70.0]))
    sheet.freeze = (HEADER_ROW + 1, 0)
    sheet.dropdowns = [Dropdown(Area(HEADER_ROW + 1, 2, HEADER_ROW + 1001, 3), change_list())]
    return sheet


def case_sheet(name: str, title: str, note: str, columns: Mapping[str, Sequence[Value]]) -> SheetChange:
    sheet = titled(name, title, note)
    sheet.runs.append(Run(HEADER_ROW, 0, list(columns), HEADER_RIGHT))
    sheet.runs += [
        Run(line, 0, cells, Style(align="right")) for line, cells in enumerate(zip(*columns.values()), HEADER_ROW + 1)
    ]
    sheet.widths = {column: max(len(header) + 3.0, 11.0) for column, header in enumerate(columns)}
    sheet.freeze = (HEADER_ROW + 1, 0)
    return sheet
