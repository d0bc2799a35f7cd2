"""The columns that expressions are evaluated on: a table's data, and what has been worked out from them."""

from dataclasses import dataclass, field

import numpy as np

from see_addin.expressions.evaluate import Column, evaluate_any
from see_addin.expressions.tree import Node, Variable
from see_addin.periods import Axis
from see_addin.problems import Problems
from see_addin.tables.table import Table


@dataclass
class Frame:
    """Nothing after period ``last`` is seen. A series' faults are reported when it is first used."""

    table: Table
    problems: Problems
    last: int | None = None
    columns: dict[str, Column] = field(default_factory=dict)

    @property
    def axis(self) -> Axis | None:
        return self.table.axis

    @property
    def size(self) -> int:
        return self.table.size

    def column(self, key: str) -> Column:
        if key not in self.columns:
            values = self._checked(key) if key in self.table.series else np.full(self.size, np.nan)
            if self.last is not None:
                values = values.copy()
                values[self.last + 1 :] = np.nan
            self.columns[key] = values
        return self.columns[key]

    def levels(self, node: Node) -> Column:
        """A tree's values as categories or ids, for which a case table may mix numbers and text."""
        if isinstance(node, Variable) and not self.axis and node.key in self.table.series:
            values, faults = self.table.read(node.key)
            if faults and values.dtype != object:
                return self._checked(node.key, labels=True)
        return evaluate_any(node, self)

    def _checked(self, key: str, labels: bool = False) -> Column:
        values, faults = self.table.read_labels(key) if labels else self.table.read(key)
        self.problems.refuse(faults)
        return values
