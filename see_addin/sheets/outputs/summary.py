"""see.summary: for a few variables, a table of milestones and charts, linked to the simulation sheets."""

from dataclasses import dataclass

import numpy as np

from see_addin.cells import Value, address, sheet_prefix
from see_addin.content import Style
from see_addin.engine.draws import PERCENTILES
from see_addin.engine.run import Analysis
from see_addin.engine.scenarios.changes import BASE
from see_addin.engine.system import Projection
from see_addin.sheets.names import SUMMARY
from see_addin.sheets.outputs.layout import Layout
from see_addin.sheets.outputs.simulation import Shown, shown_variables
from see_addin.sheets.outputs.summary_charts import CHART_ROWS, COLUMN_WIDTH, LABEL_WIDTH, Charts, Path
from see_addin.sheets.page import (
    GREY,
    HEADER,
    HEADER_RIGHT,
    HEADING,
    NOTE,
    PLAIN,
    RED,
    SUBHEADER,
    SUBHEADER_RIGHT,
    Page,
    format_for,
    numeric,
    series_format,
)

BAND_LABELS = {"p10": "10th percentile", "p50": "median", "p90": "90th percentile"}
_ROUNDING = 1e-14
_GROWTH, _DIFFERENCE = numeric("0.0%"), numeric("+0.0%;-0.0%;0.0%")
_MISSED = Style(bold=True, color="C00000", align="right")


@dataclass
class Sheet:
    """A run, and where its simulation sheet has each value."""

    label: str
    projection: Projection
    name: str
    layout: Layout
    stored: frozenset[str]

    def path(self, key: str, shown: Shown) -> Path:
        system, prefix = self.projection.system, sheet_prefix(self.name)
        path = Path(self.label, shown.values, lambda period: prefix + self.layout.address(key, period))
        if (row := system.index.get(key)) is None:
            return path
        return path._replace(values=self.projection.values[row], forecast=system.computed[row])


def summary_page(title: str, analysis: Analysis, sheets: list[Sheet]) -> Page:
    """The first of the sheets is the base run's."""
    base, highlights, bands = analysis.base, analysis.highlights, analysis.bands
    assert base and highlights
    system, shown = base.system, shown_variables(analysis.estimation, base)
    message = f"Last actual: {system.axis.label(system.last_actual)}. Forecasts are red."
    page = Page.titled(SUMMARY, title, f"{message} Choose summary variables and summary years on the settings sheet.")
    keys = [key for key in highlights.keys if key in shown and not np.isnan(shown[key].values).all()]
    row, charts = _targets(page, analysis, 3), Charts(page, analysis)
    for key in keys:
        variable, paths = shown[key], [sheet.path(key, shown[key]) for sheet in sheets]
        spread = []
        if bands and key in bands.uncertain:
            spread = [Path(BAND_LABELS[name], band[system.index[key]]) for name, band in zip(PERCENTILES, bands.values)]
        heading = f"{variable.description} ({variable.name})" if variable.description else variable.name
        page.put(row, 0, [heading], HEADING._replace(size=12))
        row = _Milestones(page, base, highlights.periods, paths).write(row + 1, variable.unit, spread)
        charts.add(row + 1, key, variable, paths, spread)
        row += CHART_ROWS + 2
    width = max(charts.write(row + 1), 2 * len(highlights.periods) + 1)
    page.change.widths = {0: LABEL_WIDTH} | dict.fromkeys(range(1, width), COLUMN_WIDTH)
    behind = {key for sheet in sheets for key in sheet.stored & sheet.projection.system.upstream(set(keys))}
    behind |= system.upstream(set(keys) & set(bands.uncertain)) if bands else set()
    page.stored = frozenset(behind.union(*(variant.draft.stored for variant in analysis.scenarios)))
    return page


def _targets(page: Page, analysis: Analysis, row: int) -> int:
    targets = [(variant.name, target) for variant in analysis.scenarios for target in variant.targets]
    if not targets:
        return row
    page.put(row, 0, ["Targets"], HEADING._replace(size=12))
    page.put(row + 1, 0, ["Scenario"], HEADER)
    page.put(row + 1, 1, ["Variable", "Period", "Target", "Result", "Lever", "Factor", "Outcome"], HEADER_RIGHT)
    for line, (name, target) in enumerate(targets, row + 2):
        right = Style(align="right")
        page.put(line, 0, [name])
        page.put(line, 1, [target.variable, target.period], right)
        page.put(line, 3, [target.wanted, target.reached], numeric(format_for(target.reached or target.wanted)))
        page.put(line, 5, [target.lever], right)
        page.put(line, 6, [target.factor], numeric("#,##0.000"))
        page.put(line, 7, ["Met" if target.met else "Out of reach"], right if target.met else _MISSED)
    return row + len(targets) + 3


class _Milestones:
    """Levels on the left and, on the right, what happens on the way to each: growth, or a difference in per cent."""

    def __init__(self, page: Page, base: Projection, periods: list[int], paths: list[Path]) -> None:
        self.page, self.axis, self.last = page, base.axis, base.system.last_actual
        self.paths, self.periods = paths, periods
        self.right = len(periods) + 1  # the first column on the right is a gap
        self.number_format = series_format(value for path in paths for value in path.values[periods].tolist())

    def write(self, row: int, unit: str, spread: list[Path]) -> int:
        """Returns the row below the table."""
        page, paths, periods, axis = self.page, self.paths, self.periods, self.axis
        labels = [axis.headers[period] for period in periods]
        page.put(row, 0, [unit or "Level"], HEADER)
        page.put(row, 1, labels, HEADER_RIGHT)
        if len(periods) > 1:
            page.put(row - 1, self.right + 1, ["Growth a year" if axis.frequency != "serial" else "Growth"], NOTE)
            page.put(row, self.right + 1, [self._span(*pair) for pair in zip(periods, periods[1:])], HEADER_RIGHT)
        base = row + 1
        for line, path in enumerate([*paths, *spread], base):
            self._levels(line, path)
        row = base + len(paths) + len(spread)
        if len(paths) > 1:
            page.put(row, 0, ["Difference from base run"], SUBHEADER)
            page.put(row, 1, [None] * len(periods), SUBHEADER)
            ahead: list[Value] = [f"% in {axis.label(period)}" if period > self.last else None for period in periods]
            page.put(row, self.right + 1, ahead[1:], SUBHEADER_RIGHT)
            for number, path in enumerate(paths[1:], 1):
                self._differences(row + number, path, base + number, paths[0], base)
            row += len(paths)
        return row

    def _span(self, first: int, last: int) -> str:
        start, end = self.axis.label(first), self.axis.label(last)
        return f"{start}–{end}" if len(start) <= 5 else f"to {end}"

    def _levels(self, row: int, path: Path) -> None:
        values, style = path.values.tolist(), numeric(self.number_format, "000000" if path.link else GREY)
        seasons, per_year = self.axis.seasons, self.axis.per_year
        self.page.put(row, 0, [path.label if path.link else f"{BASE}, {path.label}"], PLAIN if path.link else NOTE)
        for column, period in enumerate(self.periods, 1):
            if values[period] == values[period] and (path.link or period > self.last):
                look = style._replace(color=RED) if path.forecast is not None and path.forecast[period] else style
                self.page.put(row, column, [values[period]], look, path.link and [path.link(period)])
        for column, (first, end) in enumerate(zip(self.periods, self.periods[1:]) if path.link else (), 1):
            if values[first] * values[end] > 0 and (end - first) % seasons == 0 and (end - first) * 4 >= per_year:
                rate = (values[end] / values[first]) ** (per_year / (end - first)) - 1
                ratio = f"{address(row, column + 1)}/{address(row, column)}"
                formula = f'IFERROR(({ratio})^({per_year:g}/{end - first})-1,"")'
                self.page.put(row, self.right + column, [rate], _GROWTH, [formula])

    def _differences(self, row: int, path: Path, own_row: int, base: Path, base_row: int) -> None:
        self.page.put(row, 0, [path.label])
        signed = numeric(f"+{self.number_format};-{self.number_format};{self.number_format}")
        for column, period in enumerate(self.periods, 1):
            level = float(base.values[period])
            gap = float(path.values[period]) - level
            gap = 0.0 if abs(gap) <= _ROUNDING * abs(level) else gap
            if period > self.last and gap == gap:
                self.page.put(row, column, [gap], signed, [f"{address(own_row, column)}-{address(base_row, column)}"])
                formula = f'IFERROR({address(row, column)}/ABS({address(base_row, column)}),"")'
                if level:
                    self.page.put(row, self.right + column - 1, [gap / abs(level)], _DIFFERENCE, [formula])
