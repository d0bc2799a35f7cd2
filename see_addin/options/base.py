"""A row of the model sheet, and the declaration of an option type."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from see_addin.cells import Cell

if TYPE_CHECKING:
    from see_addin.options.results import Fit
    from see_addin.options.spec import Spec

MANY = 1000


class Entry(NamedTuple):
    """What was typed in one cell. ``header`` is its column's, such as X2."""

    text: str
    cell: Cell
    header: str = ""


@dataclass
class Row:
    y: Entry
    option: Entry
    x: list[Entry]
    description: str = ""
    strays: list[Entry] = field(default_factory=list)  # beside the X columns, under no header
    readable: bool = True  # if not, the reason has been reported

    @property
    def number(self) -> int:
        """As Excel numbers it."""
        return self.y.cell.row + 1


@dataclass(frozen=True)
class Option:
    """One code. A *method* has ``estimate``; a *modifier* has not, and a method reads it from the Spec.

    A code combines with a row's method if the method ``accepts`` it or it ``joins`` that method, so a new
    file can attach to old ones either way. A method that another accepts acts as its modifier.
    """

    code: str
    usage: str
    help: str
    arguments: tuple[int, int] = (0, 0)  # fewest and most
    estimate: Callable[["Spec"], "Fit"] | None = None
    #: An identity also fills blank history. A regression's Y settles the last actual period. An extension
    #: carries a driver forward.
    kind: Literal["regression", "identity", "extension"] = "regression"
    accepts: Collection[str] = ()
    joins: Collection[str] = ()
    excludes: Collection[str] = ()
    #: For a modifier that adds to a finished fit.
    after: Callable[["Spec", "Fit"], None] | None = None
    #: For a modifier that needs all the rows that have it, once they are estimated. It reports its own errors.
    together: Callable[[list[tuple["Spec", "Fit"]]], None] | None = None
