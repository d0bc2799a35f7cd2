"""The simulation sheet: data in black, forecasts in red, as live formulas."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from see_addin.cells import NOT_AVAILABLE, Grid, Value, as_text, key_of, sheet_prefix
from see_addin.content import SheetChange, Style
from see_addin.engine.estimation import Estimation
from see_addin.engine.system import Projection
from see_addin.expressions.functions import Array
from see_addin.expressions.render import to_text
from see_addin.sheets.outputs.formulas import MISSING, Formulas
from see_addin.sheets.outputs.layout import TAIL, InUse, Layout, lay_out, line_pattern, slot_names
from see_addin.sheets.page import (
    GREY,
    HEADER,
    HEADER_RIGHT,
    HEADING,
    NOTE,
    PLAIN,
    RED,
    TAB_COLOR,
    TITLE,
    Page,
    numeric,
    series_format,
)
from see_addin.tables.table import Table

_FORECAST_HEADER = HEADER_RIGHT._replace(fill="9C2A2A")
_EQUATION = Style(color=GREY, indent=1, align="left")
_CODE = Style(bold=True)


class _Kind(IntEnum):
    BLANK = 0
    LINK = 1
    VALUE = 2
    FORMULA = 3
    STORED_FORECAST = 4


@dataclass
class Shown:
    """A variable as output sheets show it."""

    name: str
    description: str
    unit: str
    values: Array


def shown_variables(estimation: Estimation, projection: Projection) -> dict[str, Shown]:
    """Every series that has a number, used or not, and then what only the model defines."""
    table, names = estimation.model.data, projection.system.names
    described = {t.key: e.row.description for e in estimation.equations[::-1] for t in e.targets if e.row.description}
    shown = {}
    for key, series in table.series.items():
        values = projection.column(key) if key in names else table.read(key)[0]
        if key in names or not np.isnan(values).all():
            shown[key] = Shown(series.name, series.description or described.get(key, ""), series.unit, values)
    made = {
        key: Shown(name, described.get(key, ""), "", projection.column(key))
        for key, name in names.items()
        if key not in shown
    }
    return shown | made


def simulation_page(
    name: str,
    title: str,
    estimation: Estimation,
    projection: Projection,
    earlier: Grid | None,
    in_use: InUse,
) -> tuple[Page, Layout]:
    """``earlier`` is the sheet as the last run left it, and ``in_use`` tells whether the user refers to it."""
    table = estimation.model.data
    shown = shown_variables(estimation, projection)
    layout = lay_out(table, list(shown), earlier, in_use)
    writer = _Writer(Page(SheetChange(name, charts=[], tab_color=TAB_COLOR)), layout, table, projection)
    for key, variable in shown.items():
        writer.variable(key, variable)
    writer.gone()
    writer.headings()
    writer.top(title)
    writer.fit_columns(list(shown.values()))
    writer.page.stored = frozenset(projection.system.upstream(writer.stored))
    return writer.page, layout


class _Writer:
    def __init__(self, page: Page, layout: Layout, table: Table, projection: Projection) -> None:
        self.page, self.layout, self.table, self.system = page, layout, table, projection.system
        self.formulas = Formulas(projection, layout, table)
        self.stored: set[str] = set()
        self.data_slots = slot_names(table.sideways, [slot or 0 for slot in table.slots])
        self.apart = np.diff(layout.slots) != 1
        self.tail = layout.tail_slot
        self.longest_equation = 0

    def put(
        self, line: int, slot: int, values: Sequence[Value], style: Style, formulas: Sequence[str] | None = None
    ) -> None:
        if not self.layout.sideways:
            return self.page.put(line, slot, values, style, formulas)
        for step, value in enumerate(values):
            self.page.put(slot + step, line, [value], style, formulas and [formulas[step]])
        return None

    def variable(self, key: str, shown: Shown) -> None:
        layout, line = self.layout, self.layout.lines[key]
        self.put(line, layout.code_slot, [shown.name], HEADER_RIGHT if layout.sideways else _CODE)
        for slot, text, style in (
            (layout.description_slot, shown.description, PLAIN),
            (layout.unit_slot, shown.unit, NOTE),
        ):
            if slot is not None and text:
                self.put(line, slot, [text], style)
        kinds, formulas = self._cells(key, shown.values)
        values = shown.values.tolist()
        number_format = series_format(values)
        edges = [0, *(np.flatnonzero((kinds[1:] != kinds[:-1]) | self.apart) + 1).tolist(), len(values)]
        for start, end in zip(edges, edges[1:]):
            if kind := int(kinds[start]):
                style = numeric(number_format, RED) if kind >= _Kind.FORMULA else numeric(number_format)
                live = formulas[start:end] if kind in (_Kind.LINK, _Kind.FORMULA) else None
                self.put(line, layout.slots[start], values[start:end], style, live)
        if key in self.system.rules:
            equation = f"{shown.name} = {to_text(self.system.rules[key].expression)}"
            self.longest_equation = max(self.longest_equation, len(equation))
            self.put(line, self.tail, [equation], _EQUATION)
        self._growth(key, values)
        if layout.gone_slots:
            self._not_available(line, list(layout.gone_slots))

    def _cells(self, key: str, values: Array) -> tuple[np.ndarray, list[str]]:
        system, series = self.system, self.table.series.get(self.system.origins.get(key, key))
        kinds = np.where(np.isnan(values), _Kind.BLANK.value, _Kind.VALUE.value)
        formulas = [""] * len(values)
        if series:
            kinds[[type(cell) is float and cell == value for cell, value in zip(series.cells, values.tolist())]] = (
                _Kind.LINK
            )
            before, after = line_pattern(self.table.sideways, series.line).split("{}")
            before = sheet_prefix(self.table.grid.name) + before
            formulas = [before + slot + after for slot in self.data_slots]
        if key in system.rules:
            computed, circular = system.computed[system.index[key]], system.circular[system.index[key]]
            kinds[computed] = _Kind.STORED_FORECAST
            periods = np.flatnonzero(computed & ~circular).tolist()
            live = self.formulas.of(key, periods) if periods else []
            if live is None or circular.any():
                self.stored.add(key)
            if live:
                kinds[periods] = _Kind.FORMULA
                for period, formula in zip(periods, live):
                    formulas[period] = formula
        return kinds, formulas

    def _growth(self, key: str, values: list[float]) -> None:
        """Compound rates a year, between like seasons."""
        axis, last = self.system.axis, self.system.last_actual
        past = [period for period in range(last + 1) if values[period] == values[period]]
        for place, (first, end) in enumerate([(past[0], past[-1]) if past else (0, 0), (last, axis.size - 1)], 1):
            odd = (end - first) % axis.seasons
            first += odd if place == 1 else -((axis.seasons - odd) % axis.seasons)
            if 0 <= first < end and values[first] * values[end] > 0 and (end - first) * 4 >= axis.per_year:
                rate = (values[end] / values[first]) ** (axis.per_year / (end - first)) - 1
                ratio = f"{self.layout.address(key, end)}/{self.layout.address(key, first)}"
                formula = f'IFERROR(({ratio})^({axis.per_year:g}/{end - first})-1,"")'
                self.put(self.layout.lines[key], self.tail + place, [rate], numeric("0.0%"), [formula])

    def _not_available(self, line: int, slots: list[int]) -> None:
        for slot in slots:
            self.put(line, slot, [NOT_AVAILABLE], numeric("General", GREY), [MISSING])

    def gone(self) -> None:
        layout = self.layout
        for line, name in layout.gone_lines.items():
            self.put(line, layout.code_slot, [name], NOTE)
            self._not_available(line, [*layout.slots, *layout.gone_slots, self.tail + 1, self.tail + 2])
            self.put(
                line,
                self.tail,
                ["Gone from the model; its place is kept as the workbook refers to this sheet."],
                _EQUATION,
            )

    def headings(self) -> None:
        """The data sheet's section headings, where their rows are still free."""
        layout, table = self.layout, self.table
        taken = {*layout.lines.values(), *layout.gone_lines}
        if not (layout.sideways or table.sideways) and layout.header_line == table.header_line:
            for line in set(range(layout.header_line + 1, max(taken))) - taken:
                texts = [text for slot in sorted(layout.label_slots) if (text := as_text(table.grid.at(line, slot)))]
                if len(texts) == 1 and line + 1 in taken and key_of(texts[0]) not in layout.lines:
                    self.put(line, min(layout.label_slots), texts, HEADING)

    def top(self, title: str) -> None:
        """The header, and above it the title and status, as far as the data sheet's layout leaves room."""
        layout, page, axis, last = self.layout, self.page, self.system.axis, self.system.last_actual
        labels, corner = layout.label_slots, min(layout.label_slots)
        page.message = f"Last actual: {axis.label(last)}. Forecasts are red; growth is compound, per year."
        room = layout.position(layout.header_line, corner)[0]
        tail = list(TAIL)
        if room > 1:
            page.put(0, 0, [title], TITLE)
        if room:
            page.status = (min(room - 1, 1), 0)
        else:
            tail.append(page.message)
            page.status, page.message, page.status_style = (
                layout.position(layout.header_line, corner),
                labels.pop(corner),
                HEADER,
            )
        for slot, label in labels.items():
            self.put(layout.header_line, slot, [label], HEADER)
        for period, slot in enumerate(layout.slots):
            self.put(
                layout.header_line, slot, [axis.headers[period]], HEADER_RIGHT if period <= last else _FORECAST_HEADER
            )
        for slot, header in layout.gone_slots.items():
            self.put(layout.header_line, slot, [header], HEADER_RIGHT._replace(fill=GREY))
        self.put(layout.header_line, self.tail, tail[:1], HEADER._replace(align="left", indent=1))
        self.put(layout.header_line, self.tail + 1, tail[1:], HEADER_RIGHT)
        page.change.freeze = layout.position(layout.header_line + 1, max(layout.label_slots) + 1)

    def fit_columns(self, shown: list[Shown]) -> None:
        layout, widths = self.layout, self.page.change.widths
        largest = float(np.fmax.reduce(np.abs([variable.values for variable in shown]), axis=None, initial=1.0))
        number = max(10, len(f"{min(largest, 9e12):,.0f}") + 3, len(self.system.axis.labels[0]) + 2)
        if layout.sideways:
            widths.update(
                {line: max(number, len(variable.name) + 3) for line, variable in zip(layout.lines.values(), shown)}
            )
            widths[layout.header_line] = 18
            return
        widths.update(dict.fromkeys([*layout.slots, *layout.gone_slots], number))
        texts = {layout.description_slot: "description", layout.unit_slot: "unit", layout.code_slot: "name"}
        for slot, attribute in texts.items():
            if slot is not None:
                widths[slot] = min(max(8, *(len(getattr(variable, attribute)) for variable in shown)) + 3, 45)
        widths[0] = max(widths.get(0, 0), 14)
        widths.update({self.tail: min(max(self.longest_equation, 20) + 2, 110), self.tail + 1: 13, self.tail + 2: 16})
