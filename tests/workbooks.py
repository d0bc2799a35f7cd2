"""Making workbooks as a user would type them, with XlsxWriter, and reading them back with openpyxl."""

import csv
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
import pytest
import xlsxwriter

import see_addin

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(__file__).parent / "data"


class Formula(NamedTuple):
    """A real Excel formula with its stored value. Plain strings are always written as text."""

    text: str
    value: object


def outside(name):
    """A file that may not be copied into the project."""
    path = ROOT.parent / "shared" / "outside" / name
    if not path.exists():
        pytest.skip(f"{name} is read in place from ../shared, which is absent")
    return path


def read_csv(path):
    """Columns by name, with numbers as floats and blanks as None."""

    def value(text):
        try:
            return float(text)
        except ValueError:
            return text or None

    header, *rows = csv.reader(Path(path).read_text("utf-8").splitlines())
    return {name: [value(text) for text in column] for name, column in zip(header, zip(*rows))}


def series_rows(periods, series):
    """A data sheet with its header in row 3, codes in column C and the first period in column D."""
    rows = [["Test data"], [], ["Description", "Unit", "Code", *periods]]
    return rows + [[f"About {name}", "units", name, *values] for name, values in series.items()]


def case_rows(columns):
    return [list(columns), *map(list, zip(*columns.values()))]


def model_rows(equations):
    """A model sheet with its header in row 3. An equation is Y (column B), options (C) and terms (D on)."""
    terms = max(3, *(len(equation) - 2 for equation in equations))
    header = ["Description", "Y", "Option Type", *(f"X{number + 1}" for number in range(terms))]
    return [["Test model"], [], header, *([None, *equation] for equation in equations)]


def write_book(path, sheets, finish=None, **options):
    """``finish`` is given XlsxWriter's workbook, to add to."""
    with xlsxwriter.Workbook(path, options) as book:
        dates = book.add_format({"num_format": "yyyy-mm-dd"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, Formula):
                        sheet.write_formula(row, column, cell.text, None, cell.value)
                    elif isinstance(cell, date):
                        sheet.write_datetime(row, column, cell, dates)
                    elif isinstance(cell, bool):
                        sheet.write_boolean(row, column, cell)
                    elif isinstance(cell, str):
                        sheet.write_string(row, column, cell) if cell else None
                    elif cell is not None and cell == cell:
                        sheet.write_number(row, column, float(cell))
        if finish:
            finish(book)
    return path


def make_book(folder, data, equations, settings=None, name="book.xlsx", finish=None, **sheets):
    """``data`` and any further sheets are lists of rows; ``settings`` is a dict."""
    if settings:
        sheets["settings"] = [list(item) for item in settings.items()]
    return write_book(folder / name, {"data": data, "model": model_rows(equations), **sheets}, finish)


def run_ok(path, **options):
    results = see_addin.run(path, **options)
    assert results.ok, [str(problem) for problem in results.problems]
    return results


def solved(folder, data, equations, settings=None, **sheets):
    return run_ok(make_book(folder, data, equations, settings, **sheets))


def messages(results, severity):
    return [str(problem) for problem in results.problems if problem.severity == severity]


def errors_of(folder, data, equations, settings=None, **sheets):
    results = see_addin.run(make_book(folder, data, equations, settings, **sheets))
    assert not results.ok
    return messages(results, "error")


def path_of(results, name):
    return np.array(results.to_json()["simulation"][name], float)


def sheet_rows(path, sheet, formulas=False):
    return [
        list(row) for row in openpyxl.load_workbook(path, data_only=not formulas)[sheet].iter_rows(values_only=True)
    ]


def edit(path, change, to=None):
    """Change a workbook with openpyxl, which also drops every formula's stored value."""
    book = openpyxl.load_workbook(path)
    change(book)
    book.save(to or path)
    return to or path
