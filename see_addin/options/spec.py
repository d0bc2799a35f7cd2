"""A row with its options read, and the data that it may see: all that a method is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from see_addin.cells import Cell, key_of
from see_addin.expressions.evaluate import Mask, Scope
from see_addin.expressions.parser import Vocabulary, parse
from see_addin.expressions.solve import solve, subject
from see_addin.expressions.tree import Node, Number, Variable, variables
from see_addin.options.base import Entry, Option, Row
from see_addin.options.registry import Arguments
from see_addin.options.results import Fit, Rule
from see_addin.periods import Axis
from see_addin.problems import Problem, SeeError, listing
from see_addin.tables.frame import Frame


@contextmanager
def located(cell: Cell) -> Iterator[None]:
    """Give this cell to an error that has none."""
    try:
        yield
    except SeeError as error:
        raise SeeError(error.problem.cause, error.problem.remedy, error.problem.cell or cell) from None


@dataclass
class Spec:
    """An error raised without a cell is reported at the row's Option Type cell."""

    row: Row
    method: Option
    arguments: Arguments
    frame: Frame  # history alone
    vocabulary: Vocabulary
    #: If given, the only periods or table rows that may be estimated on, as in cross-validation.
    within: Mask | None = None
    seed: int = 0
    #: Model Check: a slow method may return an empty Fit once it has checked its input.
    checking: bool = False
    #: History with the forecasts of series that end early, once a fit has asked for it. Never to estimate on.
    completed: Scope | None = None

    def fit(self) -> Fit:
        assert self.method.estimate
        return self.method.estimate(self)

    def has(self, code: str) -> bool:
        return code in self.arguments

    def axis(self, code: str) -> Axis:
        """The time axis, which option ``code`` cannot do without."""
        if self.frame.axis is None:
            raise SeeError(f"${code} needs a time axis, and the {self.vocabulary.sheet} sheet is a table of cases.")
        return self.frame.axis

    def parse(self, text: str, cell: Cell | None = None) -> Node:
        with located(cell or self.row.option.cell):
            return parse(text, self.vocabulary)

    def number(self, text: str, code: str) -> float:
        """An argument that must be a plain number or a percentage."""
        node = self.parse(text)
        if not isinstance(node, Number):
            raise SeeError(f"${code} takes a number, not {text}.")
        return node.value

    @cached_property
    def left(self) -> Node:
        """Y as typed."""
        return self.parse(self.row.y.text, self.row.y.cell)

    @cached_property
    def target(self) -> Variable:
        with located(self.row.y.cell):
            return subject(self.left)

    @cached_property
    def right(self) -> list[Node]:
        """The X cells as typed. What is wrong with any of them, or with their data, is reported together."""
        nodes: list[Node] = []
        errors: list[Problem] = []
        for entry in self.row.x:
            try:
                nodes.append(self.parse(entry.text.removeprefix("="), entry.cell))
            except SeeError as error:
                errors.append(error.problem)
        for leaf in (leaf for node in nodes for leaf in variables(node)) if self.frame.axis else ():
            try:
                self.frame.column(leaf.key)
            except SeeError as error:
                errors.append(error.problem)
        self.frame.problems.refuse(errors)
        return nodes

    def entry(self, name: str, code: str) -> Entry:
        """The X cell that an argument names, by its column's header or as typed."""
        wanted = key_of(name).replace(" ", "")
        by_header = [entry for entry in self.row.x if entry.header.casefold() == wanted]
        found = by_header or [entry for entry in self.row.x if key_of(entry.text).replace(" ", "") == wanted]
        if not found:
            headers = listing([entry.header for entry in self.row.x]) or "none"
            raise SeeError(f"${code} names {name}, which is not a term of this row.", f"Its terms are {headers}.")
        return found[0]

    def rule(self, right: Node) -> Rule:
        """The rule for ``Y = right``."""
        with located(self.row.y.cell):
            return Rule(self.target, solve(self.left, right), self.row.y.cell, keeps_typed=self.has("KEEP"))

    def restricted(self, within: Mask) -> "Spec":
        """The same row, to be estimated on fewer periods or cases."""
        return replace(self, within=within if self.within is None else within & self.within)

    def warn(self, cause: str, remedy: str = "") -> None:
        if self.within is None:
            self.frame.problems.warn(cause, remedy, self.row.y.cell)
