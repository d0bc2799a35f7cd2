"""A rule as live Excel formulas on a simulation sheet."""

from bisect import bisect_right
from itertools import accumulate

import numpy as np

from see_addin.engine.system import Projection
from see_addin.expressions.evaluate import calendar_values
from see_addin.expressions.render import number_text, to_formula
from see_addin.expressions.tree import Calendar, Call, Interpolated, Node, Variable
from see_addin.sheets.outputs.layout import Layout, line_pattern, slot_names
from see_addin.tables.table import Table

# Excel's limits on one formula.
LONGEST_FORMULA = 8000
DEEPEST_FORMULA = 64
MISSING = "NA()"


class Formulas:
    def __init__(self, projection: Projection, layout: Layout, table: Table) -> None:
        self.projection, self.layout, self.table = projection, layout, table
        self.slot_names = slot_names(layout.sideways, layout.slots)
        self.complete = (~np.isnan(projection.values)).tolist()

    def of(self, key: str, periods: list[int]) -> list[str] | None:
        """The variable's formula in each of these periods, or None if Excel could not hold it."""
        return self._branches(self.projection.system.rules[key].expression, periods)

    def _branches(self, node: Node, periods: list[int]) -> list[str] | None:
        """Where the period alone decides an IF, each cell gets the branch that it takes."""
        match node:
            case Call("IF", (Calendar("span") as test, yes, no)):
                inside = (calendar_values(test, self.projection.axis) != 0).tolist()
                found: dict[int, str] = {}
                for branch, taken in ((yes, True), (no, False)):
                    if own := [period for period in periods if inside[period] == taken]:
                        if (formulas := self._branches(branch, own)) is None:
                            return None
                        found.update(zip(own, formulas))
                return [found[period] for period in periods]
        return self._written(node, periods)

    def _written(self, expression: Node, periods: list[int]) -> list[str] | None:
        columns: list[list[str]] = []
        shared: dict[int | Node, str] = {}

        def hole(identity: int | Node, texts: list[str]) -> str:
            columns.append(texts)
            return shared.setdefault(identity, f"{{{len(columns) - 1}}}")

        def leaf(node: Node) -> str:
            if type(node) is Variable and self._is_plain(node, periods):
                name = shared.get(node.lag) or hole(node.lag, [self.slot_names[t - node.lag] for t in periods])
                return line_pattern(self.layout.sideways, self.layout.lines[node.key], name)
            return shared.get(node) or hole(node, self._texts(node, periods))

        pattern = to_formula(expression, leaf)
        formulas = list(map(pattern.format, *columns)) if columns else [pattern] * len(periods)
        if len(pattern) > 2 * DEEPEST_FORMULA:
            depth = max(accumulate((sign == "(") - (sign == ")") for sign in pattern))
            if depth >= DEEPEST_FORMULA or max(map(len, formulas)) > LONGEST_FORMULA:
                return None
        return formulas

    def _is_plain(self, node: Variable, periods: list[int]) -> bool:
        """Whether it is a filled cell of this sheet in all these periods. Excel would take a blank for zero."""
        system = self.projection.system
        first, last = periods[0] - node.lag, periods[-1] - node.lag
        return (
            not (node.lag and system.static)
            and first >= 0
            and all(self.complete[system.index[node.key]][first : last + 1])
        )

    def _texts(self, node: Node, periods: list[int]) -> list[str]:
        if isinstance(node, Calendar):
            values = calendar_values(node, self.projection.axis)[periods]
            return [f"({value:g})" if value < 0 else f"{value:g}" for value in values]
        if isinstance(node, Interpolated):
            return [self._between(node, period) for period in periods]
        assert isinstance(node, Variable)
        return [self._reference(node, period - node.lag) for period in periods]

    def _reference(self, node: Variable, period: int) -> str:
        system = self.projection.system
        row = system.index[node.key]
        if period < 0 or not self.complete[row][period]:
            return MISSING
        if (
            node.lag
            and system.static
            and system.computed[row, period]
            and not np.isnan(known := system.known[row, period])
        ):
            series, cell = self.table.series.get(node.key), self.table.cell_of(node.key, period)
            return cell.reference if series and cell and series.cells[period] == known else f"({number_text(known)})"
        return self.layout.address(node.key, period)

    def _between(self, node: Interpolated, period: int) -> str:
        place = bisect_right(node.anchors, period)
        if not place:
            return MISSING
        before, *later = node.anchors[place - 1 : place + 1]
        start = self.layout.address(node.variable.key, before)
        if not later:
            return start
        end = self.layout.address(node.variable.key, later[0])
        return f"({start}+({end}-{start})*{period - before}/{later[0] - before})"
