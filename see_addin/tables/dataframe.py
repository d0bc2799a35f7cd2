"""A pandas DataFrame as a table."""

from datetime import date, datetime
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from see_addin.cells import Grid, Value, key_of
from see_addin.problems import Problems
from see_addin.tables.axes import PERIOD_HEADERS
from see_addin.tables.axis_down import down_column
from see_addin.tables.reader import read_table
from see_addin.tables.table import Series, Table

if TYPE_CHECKING:
    import pandas as pd

_SHEET = "data"
#: So many rows show whether a column of periods is an axis; a survey's years have long since repeated.
_TRIED_ROWS = 5000


def table_of(frame: "pd.DataFrame", problems: Problems) -> Table:
    """Series over time if its index or a column holds periods. Else every row is a case, and numbers stay arrays."""
    columns = [*_index_columns(frame), *((str(name), column) for name, column in frame.items())]
    if any(key_of(name) in PERIOD_HEADERS for name, _ in columns) and down_column(_grid(columns, _TRIED_ROWS)):
        return read_table(_grid(columns, len(frame)), problems)
    table = Table(Grid(_SHEET, []), None, True, 0, 0, range(1, len(frame) + 1))
    for line, (name, column) in enumerate(columns):
        numbers = column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "biuf" else None
        if numbers is None or np.isinf(numbers).any() or key_of(name) in table.series:
            table.add(Series(name, line, _cells(column)))
        else:
            table.add_numbers(name, line, np.ascontiguousarray(numbers))
    return table


def _index_columns(frame: "pd.DataFrame") -> list[tuple[str, "pd.Series"]]:
    """An index counts if it has a name, or holds dates, periods, labels or years."""
    import pandas as pd

    index = frame.index
    numbered = index.dtype.kind in "iu" and not (len(index) and index.min() >= 1700 and index.max() <= 2700)
    if index.nlevels > 1 or index.name in frame.columns or (numbered and not index.name):
        return []
    is_time = isinstance(index, pd.PeriodIndex | pd.DatetimeIndex) or not index.name
    return [("Period" if is_time else str(index.name), index.to_series())]


def _grid(columns: list[tuple[str, "pd.Series"]], rows: int) -> Grid:
    return Grid(_SHEET, [list(row) for row in zip(*([name, *_cells(column.iloc[:rows])] for name, column in columns))])


def _cells(column: "pd.Series") -> list[Value]:
    cells = zip(column.tolist(), column.isna().tolist())
    return [None if missing else cell if type(cell) is str else _value(cell) for cell, missing in cells]


def _value(cell: Any) -> Value:
    if isinstance(cell, date):
        return datetime(cell.year, cell.month, cell.day)
    return float(cell) if isinstance(cell, Real) and abs(cell) != np.inf else str(cell)
