"""Where each variable and period goes on a simulation sheet. Once placed, it stays, as users refer to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from see_addin.cells import MAX_COLUMNS, MAX_ROWS, Area, Grid, Value, address, as_text, column_letters, key_of
from see_addin.periods import readings
from see_addin.problems import SeeError
from see_addin.tables.axes import SEARCHED_LINES, Lines
from see_addin.tables.table import Table

CODE, PERIOD, DESCRIPTION, UNIT = "Code", "Period", "Description", "Unit"
TAIL = ("Equation", "Past growth", "Forecast growth")

#: Whether the user's work refers to a sheet or, given an area, to that part of it.
InUse = Callable[..., bool]


@dataclass
class Layout:
    """In a table's terms: variables lie along lines and periods along slots."""

    sideways: bool
    header_line: int
    code_slot: int
    description_slot: int | None
    unit_slot: int | None
    lines: dict[str, int]
    slots: list[int]
    tail_slot: int
    gone_lines: dict[int, Value] = field(default_factory=dict)
    gone_slots: dict[int, Value] = field(default_factory=dict)

    @property
    def label_slots(self) -> dict[int, str]:
        labels = {
            self.description_slot: DESCRIPTION,
            self.unit_slot: UNIT,
            self.code_slot: PERIOD if self.sideways else CODE,
        }
        return {slot: label for slot, label in labels.items() if slot is not None}

    def position(self, line: int, slot: int) -> tuple[int, int]:
        return (slot, line) if self.sideways else (line, slot)

    def address(self, key: str, period: int) -> str:
        return address(*self.position(self.lines[key], self.slots[period]))


def slot_names(sideways: bool, slots: list[int]) -> list[str]:
    """The part of an address that says which period."""
    return [str(slot + 1) if sideways else column_letters(slot) for slot in slots]


def line_pattern(sideways: bool, line: int, slot_name: str = "{}") -> str:
    """An address on this line."""
    return column_letters(line) + slot_name if sideways else f"{slot_name}{line + 1}"


def lay_out(table: Table, keys: list[str], earlier: Grid | None, in_use: InUse) -> Layout:
    """At first as on the data sheet. What is gone keeps its place while the user's work refers to the sheet."""
    assert table.axis
    on_sheet = [slot for slot in table.slots if slot is not None]
    slots = on_sheet if len(on_sheet) == table.size else [min(on_sheet) + period for period in range(table.size)]
    labels = table.code_slot, table.description_slot, table.unit_slot
    fresh = Layout(table.sideways, table.header_line, *labels, {}, slots, max(slots) + 1)
    layout = (earlier and _recover(earlier, set(keys), table.axis.headers, in_use)) or fresh
    if layout is not fresh:
        steps = {after > before for before, after in zip(layout.slots, layout.slots[1:])}
        turned = layout.sideways != fresh.sideways
        untidy = turned or len(steps) > 1 or layout.gone_slots or layout.tail_slot < max(layout.slots)
        if (untidy or layout.gone_lines) and not in_use():
            kept = {} if turned or layout.header_line != fresh.header_line else layout.lines
            layout = replace(fresh, lines=kept) if untidy else replace(layout, gone_lines={})
    _place(layout, [key for key in keys if key not in layout.lines], {key: s.line for key, s in table.series.items()})
    if (max(layout.lines.values()) if layout.sideways else max(layout.slots)) + 100 > MAX_COLUMNS:
        raise SeeError(
            "The simulation needs more columns than a sheet has.", "Turn the data sheet's table on its side."
        )
    return layout


def _place(layout: Layout, keys: list[str], wanted: Mapping[str, int]) -> None:
    taken = {layout.header_line, *layout.lines.values(), *layout.gone_lines}
    lowest = 0 if layout.sideways else layout.header_line
    for key in keys:
        if (line := wanted.get(key, -1)) >= lowest and line not in taken:
            layout.lines[key] = line
            taken.add(line)
    rest = [key for key in keys if key not in layout.lines]
    layout.lines.update({key: line for line, key in enumerate(rest, max(taken) + 1)})


def _recover(grid: Grid, keys: set[str], headers: list[Value], in_use: InUse) -> Layout | None:
    """The layout as the sheet has it now, after any rows or columns that the user has inserted or retitled."""
    marks = {*headers, *TAIL, CODE, PERIOD}
    columns = [[cells[column] for cells in grid.rows] for column in range(min(grid.width, SEARCHED_LINES))]
    candidates = [(False, *item) for item in enumerate(grid.rows[:SEARCHED_LINES])]
    candidates += [(True, *item) for item in enumerate(columns)]
    sideways, line, header = max(candidates, key=lambda item: len(marks.intersection(item[2])), default=(False, 0, []))
    if len(marks.intersection(header)) < 3:
        return None
    lines: Lines = list(zip(*grid.rows)) if sideways else grid.rows
    periods = {slot: cell for slot, cell in enumerate(header) if readings(cell)}
    labels = {cell: slot for slot, cell in enumerate(header) if cell in (CODE, PERIOD, DESCRIPTION, UNIT)}
    code_slot = labels.get(PERIOD if sideways else CODE)
    if code_slot is None:
        free = range(min(periods, default=1) or 1)
        code_slot = max(free, key=lambda slot: sum(key_of(as_text(cells[slot])) in keys for cells in lines))
    end = max([code_slot, *periods]) + 1
    tail = next((header.index(label) - place for place, label in enumerate(TAIL) if label in header), end)
    layout = Layout(sideways, line, code_slot, labels.get(DESCRIPTION), labels.get(UNIT), {}, [], max(tail, 0))
    _place_periods(layout, periods, headers, end, in_use)
    for number in range(0 if sideways else line + 1, len(lines)):
        name = lines[number][code_slot]
        if (key := key_of(as_text(name))) in keys and key not in layout.lines and number != line:
            layout.lines[key] = number
        elif name is not None and number != line and any(lines[number][slot] is not None for slot in periods):
            layout.gone_lines[number] = name
    return layout


def _place_periods(layout: Layout, earlier: dict[int, Value], headers: list[Value], end: int, in_use: InUse) -> None:
    """New periods go at the end, and push the equations and growth rates on, unless those are referred to."""
    found = {as_text(cell): slot for slot, cell in earlier.items()}
    new = sum(as_text(period) not in found for period in headers)
    tail = range(layout.tail_slot, layout.tail_slot + len(TAIL))
    area = Area(tail.start, 0, tail.stop, MAX_COLUMNS) if layout.sideways else Area(0, tail.start, MAX_ROWS, tail.stop)
    if tail.start in earlier or (new and tail.start >= end and not in_use(area)):
        layout.tail_slot = end + new
    elif new:
        end = max(end, tail.stop + 1)
    spare = count(end)
    layout.slots = [found.get(as_text(period)) or next(spare) for period in headers]
    layout.gone_slots = {slot: earlier[slot] for slot in sorted(earlier.keys() - set(layout.slots))}
