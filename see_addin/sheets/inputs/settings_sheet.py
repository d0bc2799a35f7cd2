"""Reading the settings sheet: a name in one column, its value in the next."""

import re

from see_addin.cells import ErrorValue, Grid, Value, as_text
from see_addin.engine.settings import SETTINGS, Settings
from see_addin.periods import readings
from see_addin.problems import Problems, did_you_mean
from see_addin.tables.axes import word


def read_settings(grid: Grid, problems: Problems) -> Settings:
    settings = Settings()
    for row, cells in enumerate(grid.rows):
        names = [_name(cell) for cell in cells]
        filled = [column for column, cell in enumerate(cells) if as_text(cell)]
        column = next((column for column in filled if names[column] in SETTINGS), None)
        if column is None:
            if len(filled) > 1 and names[filled[1]] not in ("value", "values"):
                _report_unknown(grid, row, filled[0], problems)
            continue
        name, value, cell = names[column], grid.at(row, column + 1), grid.cell(row, column + 1)
        if joined := re.split("[:=]", as_text(cells[column]), maxsplit=1)[1:]:
            value, cell = (joined[0].strip(), grid.cell(row, column)) if joined[0].strip() else (value, cell)
        if isinstance(value, ErrorValue):
            problems.error(f"The value of {name} is an error, or a formula with no stored value.", "Type it.", cell)
        elif as_text(value) and name in settings.typed:
            problems.error(f"{name} is set twice: here and at {settings.cell(name)}.", "Keep one of them.", cell)
        elif as_text(value):
            settings.typed[name] = value, cell
        elif _is_value(grid.at(row, column + 2)) or _is_value(grid.at(row + 1, column)):
            problems.error(f"The value of {name} is not next to its name.", "Move it to this cell.", cell)
    return settings


def _name(cell: Value) -> str:
    """A value may follow in the same cell, as in ``last actual: 2023``."""
    return re.split("[:=]", re.sub("[_-]", " ", word(cell)))[0].strip()


def _is_value(cell: Value) -> bool:
    """As against a note, or the next setting's name."""
    return isinstance(cell, float) or bool(readings(cell)) or word(cell) in ("zero", "missing", "static", "dynamic")


def _report_unknown(grid: Grid, row: int, column: int, problems: Problems) -> None:
    """A near miss is a slip that would change the results unseen. Anything else may be the user's own note."""
    name = as_text(grid.at(row, column))
    suggestion = did_you_mean(name, SETTINGS)
    report = problems.error if suggestion else problems.warn
    report(
        f"{name} is not a setting.", suggestion or f"The settings are {', '.join(SETTINGS)}.", grid.cell(row, column)
    )
