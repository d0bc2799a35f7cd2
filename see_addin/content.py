"""What a run writes, computed in full before an adapter touches the workbook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from see_addin.cells import Area, Value

#: A status cell whose text starts so is shown as an alarm.
OUT_OF_DATE = "OUT OF DATE"
#: Fitting to one page wide would make a row of eighty years unreadable.
PRINT_SCALE = 60
#: Charts whose name starts so are ours to replace.
CHART_PREFIX = "see."


class Style(NamedTuple):
    """Colours are RRGGBB. The font is Calibri."""

    number_format: str = "General"
    bold: bool = False
    italic: bool = False
    underline: bool = False
    size: int = 11
    color: str = "000000"
    fill: str | None = None
    align: Literal["left", "center", "right"] | None = None
    indent: int = 0
    wrap: bool = False  # wrapped text is aligned to the top of its cell
    rule_below: bool = False


class Run(NamedTuple):
    """Cells side by side in one style, from ``row`` and ``column`` rightwards.

    Text is always written as text, whatever it looks like. A number is a finite Python float or int. None
    is an empty cell that still takes the style. ``formulas`` (English, no ``=``) go with the values one for
    one, and the value is then the formula's stored result; an adapter that cannot hold both writes the value.
    """

    row: int
    column: int
    values: Sequence[Value]
    style: Style = Style()
    formulas: Sequence[str] | None = None


class Line(NamedTuple):
    """How one series of a chart looks."""

    color: str
    dashed: bool = False
    width: float = 2.0  # points; 0 shows markers alone


@dataclass(frozen=True)
class Chart:
    """A native chart of one block on its own sheet.

    The block's first row holds the x values, its first column the series' names, and each further row a
    series. An empty cell is a gap.
    """

    name: str
    title: str
    block: Area
    lines: Sequence[Line]
    anchor: tuple[int, int]  # row and column of the top left corner
    size: tuple[int, int] = (560, 300)  # pixels
    kind: Literal["line", "scatter", "column"] = "line"
    x_title: str = ""
    y_title: str = ""
    number_format: str = "General"


class Dropdown(NamedTuple):
    """A list to pick from, which still lets the user type anything else."""

    area: Area
    source: str  # a reference such as 'see.help'!$A$5:$A$40


@dataclass
class SheetChange:
    """Changes to one sheet, which is added at the end if the workbook lacks it. All else on it stays."""

    name: str
    clear: list[Area] = field(default_factory=list)  # emptied of values and formats before the runs go in
    runs: list[Run] = field(default_factory=list)  # in any order; no two overlap
    widths: dict[int, float] = field(default_factory=dict)  # column: characters
    heights: dict[int, float] = field(default_factory=dict)  # row: points
    charts: list[Chart] | None = None  # these replace our earlier charts; None leaves those
    dropdowns: list[Dropdown] = field(default_factory=list)
    alarm: tuple[int, int] | None = None  # this cell turns bold red on yellow while it starts with OUT_OF_DATE
    freeze: tuple[int, int] | None = None  # rows and columns that stay in view
    # These apply only when the sheet is created. New sheets print in landscape, at PRINT_SCALE per cent.
    hidden: bool = False
    gridlines: bool = True
    tab_color: str | None = None


@dataclass
class Changes:
    """Applied in the order of these fields. Names of existing sheets are spelled as the workbook has them."""

    renames: dict[str, str] = field(default_factory=dict)  # every reference follows, as when Excel renames
    copies: dict[str, str] = field(default_factory=dict)  # cells and formats; references stay with the original
    deletions: list[str] = field(default_factory=list)
    sheets: list[SheetChange] = field(default_factory=list)
    activate: str | None = None  # the sheet that the user lands on
