"""A time axis as it is found on a sheet, and the headers that mark one."""

from collections.abc import Sequence
from dataclasses import dataclass

from see_addin.cells import UNCALCULATED, Cell, Grid, Value, as_text, key_of
from see_addin.periods import Axis, read_axis
from see_addin.problems import SeeError
from see_addin.tables.numbers import is_missing, is_number

CODE_HEADERS = ("code", "code name", "series code", "indicator code", "variable code", "time")
PERIOD_HEADERS = {
    *("year", "years", "yr", "fy", "fiscal year", "calendar year", "period", "periods", "time", "time period"),
    *("date", "dates", "day", "month", "quarter", "yyyymm", "observation_date", "code", "code name"),
    *("año", "ano", "année", "jahr", "tahun", "năm", "ปี", "ปี พ.ศ.", "พ.ศ.", "年", "年度", "年份", "연도"),
}
SEARCHED_LINES = 200

Lines = Sequence[Sequence[Value]]


@dataclass
class Found:
    """An axis on line ``header_line``, whose ``labels`` stand in ``slots``."""

    sideways: bool
    header_line: int
    code_slot: int
    slots: list[int]
    labels: list[Value]

    def cell(self, grid: Grid, slot: int) -> Cell:
        return grid.cell(slot, self.header_line) if self.sideways else grid.cell(self.header_line, slot)

    def axis(self, grid: Grid) -> tuple[Axis, list[int | None]]:
        """The axis, and the slot of each of its periods."""
        try:
            axis, positions = read_axis(self.labels)
        except SeeError as error:
            raise SeeError(error.problem.cause, error.problem.remedy, self.cell(grid, self.slots[0])) from None
        slots: list[int | None] = [None] * axis.size
        for slot, position in zip(self.slots, positions):
            if (earlier := slots[position]) is not None:
                raise SeeError(
                    f"The period {axis.label(position)} stands twice: here and at {self.cell(grid, earlier)}.",
                    "Keep one of them." + " If these are cases and not periods, rename the header." * self.sideways,
                    self.cell(grid, slot),
                )
            slots[position] = slot
        return axis, slots


def word(value: Value) -> str:
    return key_of(value) if isinstance(value, str) else ""


def is_name(value: Value) -> bool:
    return isinstance(value, str) and not is_missing(value) and not is_number(value)


def not_a_period(label: Value, cell: Cell) -> SeeError:
    shown = "A formula with no stored value" if label == UNCALCULATED else as_text(label) or "A blank"
    cause = f"{shown} stands in the time axis, with values, but is not a period like its neighbours."
    return SeeError(cause, "Type its period, or move its values out of the table.", cell)


def is_nearly_a_period(label: Value) -> bool:
    digits = sum(map(str.isdigit, text := as_text(label)))
    return (3 <= digits <= 5 and len(text) <= 7) or (digits == 4 and text[:4].isdigit())
