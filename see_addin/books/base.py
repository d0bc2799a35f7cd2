"""What every adapter offers."""

from typing import Protocol

from see_addin.cells import Area, Grid
from see_addin.content import Changes


class Book(Protocol):
    """A workbook. Whatever the user can mend is raised as a SeeError."""

    #: What to tell the user about a formula that came as UNCALCULATED.
    uncalculated_remedy: str
    #: Whether formulas are written. If not, their values are.
    keeps_formulas: bool
    #: Whether the user is looking at it. If not, the selected sheet is left alone, as choosing another changes it.
    on_screen: bool

    def sheet_names(self) -> list[str]:
        """Every sheet in order, hidden ones and chart sheets too."""

    def read(self, sheet: str, formulas: bool = False) -> Grid:
        """The sheet's values, and on request the formula of every cell that has one."""

    def names(self) -> dict[tuple[str, str], str]:
        """The formula that each defined name stands for, by the sheet that owns it ("" for none) and the name."""

    def tables(self) -> dict[str, str]:
        """The sheet of each Excel table, by the table's name."""

    def in_use(self, sheet: str, ignoring: list[str], within: Area | None = None) -> bool:
        """Whether the user has built on the sheet.

        That is so if a formula, chart, pivot or name refers to it, other than from the sheet itself or those
        to ignore, or if it carries a chart, picture or comment that is not ours. With ``within``, only references that
        reach into that area count.
        """

    def apply(self, changes: Changes) -> None:
        """Make the changes. A file's adapter holds them until it is saved."""
