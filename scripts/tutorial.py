"""Follow docs/tutorial.md as a reader would: type its tables, run its commands, and compare what it quotes."""

import re
from contextlib import chdir
from pathlib import Path

import openpyxl

from see_addin.cli import main

TUTORIAL = Path(__file__).resolve().parents[1] / "docs/tutorial.md"
BOOK = "outlook.xlsx"
#: The sheet that a table is typed on, by a header that only it has.
SHEETS = {"Unit": "data", "Option Type": "model", "Scenario": "scenarios", "Setting": "settings"}


def follow(folder: Path) -> tuple[list[int], list[tuple[str, str]]]:
    """Each command's exit status, and each quotation beside what the workbook has."""
    statuses, quotations, before = [], [], ""
    with chdir(folder):
        for paragraph in TUTORIAL.read_text("utf-8").split("\n\n"):
            if paragraph.startswith("```sh"):
                statuses.append(main(paragraph.splitlines()[1].split()[1:]))
            elif paragraph.startswith("> "):
                quotations.append((paragraph[2:], _text_starting(paragraph[2:12])))
            elif paragraph.startswith("|"):
                header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in paragraph.splitlines())
                if header[0] == "Code":
                    quotations += _shown(re.findall("`(simulation.*?)`", before)[-1], header, rows)
                else:
                    _type(next(SHEETS[name] for name in header if name in SHEETS), header, rows)
            before = paragraph
    return statuses, quotations


def _as_excel_reads(text: str) -> str | float | None:
    if re.fullmatch(r"[\d.]+%?", text):
        return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    return text or None


def _type(name: str, header: list[str], rows: list[list[str]]) -> None:
    book = openpyxl.load_workbook(BOOK)
    sheet = book[name]
    columns = {str(cell.value): cell.column for cell in sheet[3]}
    for cells in rows:
        line = next(line for line in range(4, 100) if sheet.cell(line, 1).value in (None, cells[0]))
        for heading, text in zip(header, cells):
            sheet.cell(line, columns[heading]).value = _as_excel_reads(text)
    book.save(BOOK)


def _text_starting(start: str) -> str:
    book = openpyxl.load_workbook(BOOK, data_only=True)
    cells = (cell for sheet in book for row in sheet.values for cell in row)
    return next((cell for cell in cells if str(cell).startswith(start)), "")


def _shown(name: str, header: list[str], rows: list[list[str]]) -> list[tuple[str, str]]:
    _, _, periods, *lines = openpyxl.load_workbook(BOOK, data_only=True)[name].values
    values = {(line[2], str(period)): value for line in lines for period, value in zip(periods, line)}
    return [
        (text, f"{values[cells[0], period]:.{len(text.partition('.')[2])}f}")
        for cells in rows
        for period, text in zip(header[1:], cells[1:])
    ]
