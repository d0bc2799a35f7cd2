"""Reading a table of cases: a header row of names, then a row for each person, firm or alternative."""

from operator import itemgetter

from see_addin.cells import Grid, as_text
from see_addin.problems import Problems, SeeError
from see_addin.tables.axes import SEARCHED_LINES, is_name
from see_addin.tables.numbers import is_number
from see_addin.tables.summaries import Cases, summary_rows
from see_addin.tables.table import Series, Table


def read_cases(grid: Grid, problems: Problems) -> Table:
    """Titles, units, headings, footnotes and rows of totals are passed over."""
    header = _find_header(grid)
    names = grid.rows[header]
    columns = [column for column, name in enumerate(names) if as_text(name)]
    # Given one column, itemgetter would return no tuple.
    pick = itemgetter(*columns) if len(columns) > 1 else lambda cells: (cells[columns[0]],)
    blank, repeated = (None,) * len(columns), pick(names)
    cases: Cases = {
        row: cells
        for row, cells in enumerate(map(pick, grid.rows[header + 1 :]), header + 1)
        if cells != blank and cells != repeated and not (cells[1:] == blank[1:] != () and is_name(cells[0]))
    }
    _drop_text_at_ends(cases)
    for row in summary_rows(grid, cases):
        problems.note("This row sums up other cases, so it is not taken for one.", cell=grid.cell(row, 0))
        del cases[row]
    table = Table(grid, None, True, columns[0], header, list(cases))
    for column, cells in zip(columns, zip(*cases.values())):
        table.add(Series(as_text(names[column]), column, cells))
    return table


def _find_header(grid: Grid) -> int:
    """The first row of names that is about as wide as the table."""
    top = grid.rows[:SEARCHED_LINES]
    widest = max((len(cells) - cells.count(None) for cells in top), default=0)
    counts = [sum(map(is_name, cells)) for cells in top]
    first_data = next((row for row, cells in enumerate(top) if sum(map(is_number, cells)) > 1), len(top))
    # A title of two or three cells may stand over a table of not many more.
    wide = [row for row, count in enumerate(counts) if count > widest / 2]
    header = max((row for row in wide if row < first_data), key=counts.__getitem__, default=next(iter(wide), None))
    if header is None:
        raise SeeError(
            f"No table was found on the {grid.name} sheet.",
            "Type a row with Code and then three or more periods, and a row for each series under it; "
            "or a row of names, and a row for each case.",
            grid.cell(0, 0),
        )
    return header


def _drop_text_at_ends(cases: Cases) -> None:
    """Units above, and notes below: rows without a number that have text where the cases have numbers."""
    for rows in (list(cases)[:SEARCHED_LINES], list(cases)[:-SEARCHED_LINES:-1]):
        inner = next((place for place, row in enumerate(rows) if any(map(is_number, cases[row]))), 0)
        for row in rows[:inner]:
            if any(is_name(cell) and is_number(usual) for cell, usual in zip(cases[row], cases[rows[inner]])):
                del cases[row]
