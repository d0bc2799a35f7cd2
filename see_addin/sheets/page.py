"""An output sheet in the making, and the look that all of them share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from see_addin.cells import Value
from see_addin.content import Run, SheetChange, Style

NAVY, RED, GREY, PALE = "1F3864", "FF0000", "595959", "DDE5F2"
TAB_COLOR = NAVY

PLAIN = Style()
TITLE = Style(bold=True, size=14, color=NAVY)
NOTE = Style(italic=True, color=GREY)
HEADING = Style(bold=True, color=NAVY)
HEADER = Style(bold=True, color="FFFFFF", fill=NAVY)
HEADER_RIGHT = HEADER._replace(align="right")
SUBHEADER = Style(bold=True, fill=PALE)
SUBHEADER_RIGHT = SUBHEADER._replace(align="right")

#: Told apart in greyscale, and by the colour-blind.
SERIES_COLORS = ("1F3864", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "7F7F7F", "6A3D9A")
_WITH_DECIMALS = ["#,##0", *("#,##0." + "0" * decimals for decimals in range(1, 20))]


@cache
def numeric(number_format: str, color: str = "000000") -> Style:
    return Style(number_format, color=color, align="right")


def format_for(size: float, digits: int = 4) -> str:
    """A number format that shows about that many digits of numbers of this size."""
    if 1e-4 <= (size := abs(size)) < 1e13:
        return _WITH_DECIMALS[max(0, digits - 1 - math.floor(math.log10(size)))]
    return "0.000E+00" if 0 < size < math.inf else "0.00"


def series_format(values: Iterable[Value], digits: int = 4) -> str:
    """One format for a row of numbers. Counts, such as of plants, get no decimals until they have some."""
    sizes = sorted([abs(value) for value in values if type(value) is float and value == value and value])
    middle = sizes[len(sizes) // 2] if sizes else 0.0
    return "General" if middle < 1000 and all(map(float.is_integer, sizes)) else format_for(middle, digits)


def finite(values: Sequence[Value | int]) -> list[Value]:
    """NaN and infinity as blanks."""
    return [None if isinstance(value, float) and not math.isfinite(value) else value for value in values]


@dataclass
class Page:
    """``status`` is the cell that shows ``message`` until an edit puts the sheet out of date.

    ``stored`` has the keys of the series whose assumptions lie behind values that are not live formulas.
    """

    change: SheetChange
    status: tuple[int, int] | None = (1, 0)
    message: str = ""
    stored: frozenset[str] = frozenset()
    status_style: Style = NOTE
    mirrors: str = ""  # the input sheet whose cells it copies, place for place

    @classmethod
    def titled(cls, name: str, title: str, message: str = "") -> "Page":
        page = cls(SheetChange(name, charts=[], gridlines=False, tab_color=TAB_COLOR), message=message)
        page.put(0, 0, [title], TITLE)
        return page

    def put(
        self,
        row: int,
        column: int,
        values: Sequence[Value],
        style: Style = PLAIN,
        formulas: Sequence[str] | None = None,
    ) -> None:
        if values:
            self.change.runs.append(Run(row, column, values, style, formulas))

    @property
    def size(self) -> tuple[int, int]:
        """The rows and columns that it takes up."""
        runs = self.change.runs
        row, column = self.status or (0, 0)
        bottom, right = max([run.row for run in runs], default=0), [run.column + len(run.values) for run in runs]
        return max(row, bottom) + 1, max(column + 1, max(right, default=0))
