"""Where each variable and period goes on a simulation sheet. Once placed, it stays, as users refer to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from see_addin.cells import MAX_COLUMNS, Grid, Value, address, as_text, column_letters, key_of
from see_addin.problems import SeeError
from see_addin.tables.axes import SEARCHED_LINES, Lines
from see_addin.tables.table import Table

CODE, DESCRIPTION, UNIT = "Code", "Description", "Unit"
TAIL = ("Equation", "Past growth", "Forecast growth")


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
    gone_lines: dict[int, Value] = field(default_factory=dict)
    gone_slots: dict[int, Value] = field(default_factory=dict)

    @property
    def label_slots(self) -> dict[int, str]:
        labels = {self.description_slot: DESCRIPTION, self.unit_slot: UNIT, self.code_slot: CODE}
        return {slot: label for slot, label in labels.items() if slot is not None}

    @property
    def tail_slot(self) -> int:
        return max([*self.slots, *self.gone_slots]) + 1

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


def lay_out(table: Table, keys: list[str], earlier: Grid | None, in_use: Callable[[], bool]) -> Layout:
    """At first as on the data sheet. What is gone keeps its place while the user's work refers to the sheet."""
    assert table.axis
    on_sheet = [slot for slot in table.slots if slot is not None]
    slots = on_sheet if len(on_sheet) == table.size else [min(on_sheet) + period for period in range(table.size)]
    fresh = Layout(
        table.sideways, table.header_line, table.code_slot, table.description_slot, table.unit_slot, {}, slots
    )
    layout = (earlier and _recover(earlier, keys, table.axis.headers)) or fresh
    if layout is not fresh:
        steps = {after > before for before, after in zip(layout.slots, layout.slots[1:])}
        untidy = len(steps) > 1 or layout.gone_slots or layout.sideways != fresh.sideways
        if (untidy or layout.gone_lines) and not in_use():
            kept = {} if layout.sideways != fresh.sideways or layout.header_line != fresh.header_line else layout.lines
            layout = replace(fresh, lines=kept) if untidy else replace(layout, gone_lines={})
    _place(layout, [key for key in keys if key not in layout.lines], {key: s.line for key, s in table.series.items()})
    if (max(layout.lines.values()) if layout.sideways else layout.tail_slot) + 100 > MAX_COLUMNS:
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


def _recover(grid: Grid, keys: list[str], headers: list[Value]) -> Layout | None:
    """The layout as the sheet has it now, after any rows or columns that the user has inserted."""
    for sideways in (False, True):
        lines: Lines = list(zip(*grid.rows)) if sideways else grid.rows
        for line, cells in enumerate(lines[:SEARCHED_LINES]):
            tail = [slot - TAIL.index(str(cell)) for slot, cell in enumerate(cells) if cell in TAIL]
            if len(tail) > 1 and tail[-1] == tail[-2]:
                end = tail[-1]
                return _read_layout(lines, sideways, line, end, set(keys), headers)
    return None


def _read_layout(
    lines: Lines, sideways: bool, header_line: int, end: int, keys: set[str], headers: list[Value]
) -> Layout:
    header = lines[header_line][:end]
    labels = {cell: slot for slot, cell in enumerate(header) if cell in (CODE, DESCRIPTION, UNIT)}
    code_slot = labels.get(CODE)
    if code_slot is None:
        code_slot = max(range(end), key=lambda slot: sum(key_of(as_text(cells[slot])) in keys for cells in lines))
    first = max([code_slot, *labels.values()]) + 1
    periods = {slot: cell for slot, cell in enumerate(header) if slot >= first and cell is not None}
    found = {as_text(cell): slot for slot, cell in periods.items()}
    spare = iter(range(max(end, first), end + first + len(headers)))
    slots = [found.get(as_text(period)) or next(spare) for period in headers]
    layout = Layout(sideways, header_line, code_slot, labels.get(DESCRIPTION), labels.get(UNIT), {}, slots)
    layout.gone_slots = {slot: periods[slot] for slot in periods.keys() - set(slots)}
    for line in range(0 if sideways else header_line + 1, len(lines)):
        name = lines[line][code_slot]
        if (key := key_of(as_text(name))) in keys and key not in layout.lines and line != header_line:
            layout.lines[key] = line
        elif name is not None and line != header_line and any(cell is not None for cell in lines[line][first:end]):
            layout.gone_lines[line] = name
    return layout
