"""Reading the model sheet."""

import re
from dataclasses import dataclass

from see_addin.cells import Area, ErrorValue, Grid, as_text, plain
from see_addin.options.base import Entry, Row
from see_addin.problems import Problems, SeeError
from see_addin.tables.axes import SEARCHED_LINES, word

MAX_EQUATIONS = 100_000
_OPTION_HEADERS = ("option type", "option types", "type", "option", "options", "optiontype")
_DESCRIPTION_HEADERS = ("description", "name", "comment", "comments")


@dataclass
class Header:
    """The header row, and the columns under it."""

    row: int
    y: int
    option: int
    x: dict[int, str]
    description: int | None

    @property
    def columns(self) -> list[int]:
        return sorted([self.y, self.option, *self.x])

    def watched(self, grid: Grid) -> Area:
        """Where an edit changes the model: also the rows below it, and the column where a new X would go."""
        return Area(self.row, self.columns[0], grid.height + 200, self.columns[-1] + 2)


def find_header(grid: Grid) -> Header:
    for row, cells in enumerate(grid.rows[:SEARCHED_LINES]):
        words = [word(cell) for cell in cells]
        options = [words.index(header) for header in _OPTION_HEADERS if header in words]
        if "y" in words and options:
            x = {
                column: f"X{match[1] or ''}"
                for column, text in enumerate(words)
                if (match := re.fullmatch(r"x(?:[ _]?(\d+))?(?![\w-]).*", text))
            }
            for column, header in x.items():
                if header != "X" and column != next(first for first in x if x[first] == header):
                    raise SeeError(f"Two columns are headed {header}.", "Number them in turn.", grid.cell(row, column))
            y = words.index("y")
            described = [column for column, text in enumerate(words) if text in _DESCRIPTION_HEADERS]
            return Header(row, y, options[0], x, described[0] if described else None)
    raise SeeError(
        "The model sheet has no header row.", "Head its columns Y, Option Type, X1, X2 and so on.", grid.cell(0, 0)
    )


def read_rows(grid: Grid, header: Header, problems: Problems) -> list[Row]:
    """``grid`` holds the user's cells alone, with their formulas."""
    others = {column: "" for column in range(header.columns[0], header.columns[-1] + 2) if column not in header.columns}
    if grid.height - header.row > MAX_EQUATIONS and sum(c[header.y] is not None for c in grid.rows) > MAX_EQUATIONS:
        raise SeeError(
            f"The model has over {MAX_EQUATIONS:,} rows, which is the limit.", cell=grid.cell(header.row, header.y)
        )
    rows = []
    for row in range(header.row + 1, grid.height):
        cells = grid.rows[row]
        y = cells[header.y]
        comment = not as_text(y) or (isinstance(y, str) and plain(y).startswith("#"))
        if comment or (word(y) == "y" and word(cells[header.option]) in _OPTION_HEADERS):
            continue
        sound = [_is_text(grid, row, column, problems) for column in header.columns]

        def entries(headers: dict[int, str], row: int = row) -> list[Entry]:
            typed = ((column, plain(as_text(grid.at(row, column)))) for column in headers)
            return [Entry(text, grid.cell(row, column), headers[column]) for column, text in typed if text]

        option = Entry(plain(as_text(cells[header.option])), grid.cell(row, header.option))
        description = "" if header.description is None else as_text(cells[header.description])
        if isinstance(y, str) and (row, header.y) not in grid.formulas:
            strays = [entry for entry in entries(others) if _may_be_misplaced(grid, header, entry)]
            rows.append(Row(entries({header.y: "Y"})[0], option, entries(header.x), description, strays, all(sound)))
        elif all(sound):
            problems.error(f"Y must name a variable, not {as_text(y)}.", cell=grid.cell(row, header.y))
    if not rows and not problems.failed:
        remedy = "Under the headers, type a variable's code in Y and its drivers in X1, X2 and so on."
        problems.error("The model sheet has no equations.", remedy, grid.cell(header.row + 1, header.y))
    return rows


def _may_be_misplaced(grid: Grid, header: Header, entry: Entry) -> bool:
    """An option in any other column, or anything among the terms that has no header."""
    unheaded = entry.cell.column > header.option and grid.at(header.row, entry.cell.column) is None
    return bool(re.match(r"\$[A-Za-z]{2}", entry.text)) or (unheaded and not entry.text.startswith("$"))


def _is_text(grid: Grid, row: int, column: int, problems: Problems) -> bool:
    value, formula = grid.at(row, column), grid.formulas.get((row, column))
    remedy = "Type the expression without the leading =, or put an apostrophe before it."
    if formula is not None:
        problems.error(
            f"This is an Excel formula, ={formula[:60]}, where text is needed.", remedy, grid.cell(row, column)
        )
    elif isinstance(value, ErrorValue):
        problems.error(f"This cell holds the error {value}.", remedy, grid.cell(row, column))
    elif not isinstance(value, str | float | bool | None):
        problems.error(f"Excel has made a date of this cell, {as_text(value)}.", remedy, grid.cell(row, column))
    else:
        return True
    return False
