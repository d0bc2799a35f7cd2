"""The summary's charts, and the blocks of values below them that they are drawn from."""

from collections.abc import Callable
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from see_addin.cells import Area
from see_addin.content import CHART_PREFIX, Chart, Line
from see_addin.engine.run import Analysis
from see_addin.expressions.evaluate import Mask
from see_addin.expressions.functions import Array
from see_addin.problems import listing
from see_addin.sheets.outputs.simulation import Shown
from see_addin.sheets.page import (
    HEADING,
    SERIES_COLORS,
    SUBHEADER,
    SUBHEADER_RIGHT,
    Page,
    format_for,
    numeric,
    series_format,
)

LABEL_WIDTH, COLUMN_WIDTH, CHART_ROWS = 26.0, 12.0, 15
#: A longer axis is thinned out.
MOST_POINTS = 2000
_SIZE = (530, 295)
_COLUMNS = (0, 5, 11)
_ACTUAL, _BASE, _BAND = Line("000000"), Line(SERIES_COLORS[0], dashed=True), Line("7F9CCB", width=1.25)


class Path(NamedTuple):
    """``link`` gives the reference to a period's value, if another sheet has it."""

    label: str
    values: Array
    link: Callable[[int], str] | None = None
    forecast: Mask | None = None

    def within(self, first: int, last: int) -> "Path":
        values = np.full_like(self.values, np.nan)
        values[first : last + 1] = self.values[first : last + 1]
        return self._replace(values=values)


class _Wanted(NamedTuple):
    title: str
    unit: str
    anchor: tuple[int, int]
    series: list[tuple[Path, Line]]


def _distinct(paths: list[Path]) -> list[tuple[Path, Line]]:
    """Runs whose lines would cover each other share one. A run has the same colour in every chart."""
    lines = [_BASE, *(Line(color, dashed=True) for color in islice(cycle(SERIES_COLORS[1:]), len(paths)))]
    groups: dict[int, list[str]] = {}
    for path in paths:
        same = (np.allclose(path.values, other.values, rtol=1e-9, atol=0, equal_nan=True) for other in paths)
        groups.setdefault(next(number for number, found in enumerate(same) if found), []).append(path.label)
    return [(paths[number]._replace(label=listing(labels, most=3)), lines[number]) for number, labels in groups.items()]


class Charts:
    def __init__(self, page: Page, analysis: Analysis) -> None:
        assert analysis.base
        self.page, self.system = page, analysis.base.system
        self.wanted: list[_Wanted] = []
        own = [e for e in analysis.estimation.equations if e.forecasts and e.table is analysis.estimation.model.data]
        self.equations = {e.targets[0].key: e for e in own if len(e.targets) == 1}

    def add(self, row: int, key: str, variable: Shown, paths: list[Path], spread: list[Path]) -> None:
        """History is a solid black line, and forecasts are dashed lines that start from its end."""
        system, end = self.system, self.system.axis.size
        actual, start = paths[0]._replace(label="Actual"), system.last_actual
        if key in system.index:
            known, computed = system.known[system.index[key]], system.computed[system.index[key]]
            while start > 0 and computed[start]:
                start -= 1
            if computed[: system.last_actual + 1].any():
                actual = Path("Actual", known)
        history = (actual.within(0, system.last_actual), _ACTUAL)
        ahead = [(path.within(start, end), line) for path, line in _distinct(paths)]
        ahead = ahead if start < end - 1 else []
        name = variable.description if 0 < len(variable.description) <= 45 else variable.name
        charts = [(name, variable.unit, [history, *ahead])]
        if spread:
            band = [(path.within(start, end), _BAND) for path in (spread[0], spread[-1])]
            charts.append(
                (
                    f"{variable.name}: 80% band, given the assumptions",
                    variable.unit,
                    [history, (paths[0].within(start, end), _BASE), *band],
                )
            )
        equation = self.equations.get(key)
        if equation and (fit := equation.fit) and fit.observed is not None and fit.fitted is not None:
            fitted = np.where(fit.used, fit.fitted, np.nan) if fit.used is not None else fit.fitted
            series = [(Path("Actual", fit.observed), _ACTUAL), (Path("Fitted", fitted), Line("D55E00", width=1.5))]
            unit = variable.unit if equation.spec and equation.spec.left == equation.targets[0] else ""
            charts.append((f"{equation.row.y.text}: actual and fitted", unit, series))
        for column, (title, unit, series) in zip(_COLUMNS, charts):
            if drawn := [(path, line) for path, line in series if not np.isnan(path.values).all()]:
                self.wanted.append(_Wanted(title, unit, (row, column), drawn))

    def write(self, row: int) -> int:
        """Put the values from this row down. Returns how many columns they take."""
        page, headers, charts, width = self.page, self.system.axis.headers, [], 0
        page.put(row, 0, ["The values behind the charts"], HEADING._replace(size=12))
        for number, (title, unit, anchor, series) in enumerate(self.wanted, 1):
            values = np.array([path.values for path, _ in series])
            first, last = np.flatnonzero(~np.isnan(values).all(axis=0))[[0, -1]].tolist()
            periods = range(first, last + 1, 1 + (last - first) // MOST_POINTS)
            largest = float(np.nanmax(np.abs(values)))
            page.put(row + 1, 0, [title], SUBHEADER)
            page.put(row + 1, 1, [headers[period] for period in periods], SUBHEADER_RIGHT)
            for line, (path, _) in enumerate(series, row + 2):
                self._put(line, path, periods, series_format(values.ravel().tolist()))
            block = Area(row + 1, 0, row + 2 + len(series), len(periods) + 1)
            lines, labels = [line for _, line in series], format_for(largest, 3) if largest >= 1000 else "General"
            charts.append(
                Chart(f"{CHART_PREFIX}{number}", title, block, lines, anchor, _SIZE, y_title=unit, number_format=labels)
            )
            row, width = block.bottom, max(width, block.right)
        page.change.charts = charts
        return width

    def _put(self, row: int, path: Path, periods: range, number_format: str) -> None:
        self.page.put(row, 0, [path.label])
        values = path.values[periods]
        edges = np.flatnonzero(np.diff(~np.isnan(values), prepend=False, append=False)).tolist()
        for start, end in zip(edges[::2], edges[1::2]):
            links = path.link and [path.link(period) for period in periods[start:end]]
            self.page.put(row, start + 1, values[start:end].tolist(), numeric(number_format), links)
