"""Rules and known values laid out over time, and the paths that solving them gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from see_addin.expressions.evaluate import Mask
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Variable, variables
from see_addin.numerics.graphs import blocks, is_loop
from see_addin.options.results import Rule
from see_addin.periods import Axis


@dataclass
class System:
    """Arrays have a row for each of ``names`` (by key) and a column for each period."""

    axis: Axis
    last_actual: int
    names: dict[str, str]
    rules: dict[str, Rule]
    known: Array  # data, and history filled by identities
    computed: Mask  # where a rule applies, in place of anything known
    static: bool = False  # lags read what is known, where something is
    #: For a variable that copies another's typed values, that other's key.
    origins: dict[str, str] = field(default_factory=dict)

    @cached_property
    def index(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.names)}

    @cached_property
    def reads(self) -> dict[str, list[Variable]]:
        return {key: variables(rule.expression) for key, rule in self.rules.items()}

    @cached_property
    def used(self) -> set[str]:
        """The variables that have a rule, or that one reads."""
        return {leaf.key for leaves in self.reads.values() for leaf in leaves} | self.rules.keys()

    @cached_property
    def needs(self) -> dict[str, list[str]]:
        """What each rule that ever applies reads in its own period."""
        applies = dict(zip(self.names, self.computed.sum(axis=1).tolist()))
        return {
            key: [leaf.key for leaf in leaves if not leaf.lag] for key, leaves in self.reads.items() if applies[key]
        }

    @cached_property
    def loops(self) -> list[list[str]]:
        return [block for block in blocks(self.needs) if is_loop(block, self.needs)]

    @cached_property
    def circular(self) -> Mask:
        """Where a value is part of a loop that no known value breaks."""
        circular = np.zeros_like(self.computed)
        for loop in self.loops:
            applies = self.computed[[self.index[key] for key in loop]]
            circular[[self.index[key] for key in loop]] = applies.all(axis=0)
            for period in np.flatnonzero(applies.any(axis=0) & ~applies.all(axis=0)):
                needs = {key: self.needs[key] for key, active in zip(loop, applies[:, period]) if active}
                for block in blocks(needs):
                    circular[[self.index[key] for key in block], period] = is_loop(block, needs)
        return circular

    def upstream(self, keys: set[str]) -> set[str]:
        """These variables, and all that their rules depend on."""
        found = _reached(keys, lambda key: [leaf.key for leaf in self.reads.get(key, ())])
        return found | {self.origins[key] for key in found & self.origins.keys()}

    def downstream(self, keys: set[str]) -> list[str]:
        """These variables, and all whose rules depend on them, in the order of ``names``."""
        users: dict[str, list[str]] = {key: [] for key in self.names}
        for key, leaves in self.reads.items():
            for leaf in leaves:
                users[leaf.key].append(key)
        found = _reached(keys, users.__getitem__)
        return [key for key in self.names if key in found]


def _reached(keys: set[str], neighbours: Callable[[str], list[str]]) -> set[str]:
    found, rest = set(keys), list(keys)
    while rest:
        fresh = set(neighbours(rest.pop())) - found
        found |= fresh
        rest += fresh
    return found


@dataclass
class Projection:
    """A solved system. Expressions can be evaluated on it."""

    system: System
    values: Array

    @property
    def axis(self) -> Axis:
        return self.system.axis

    @property
    def size(self) -> int:
        return self.axis.size

    def column(self, key: str) -> Array:
        row = self.system.index.get(key)
        return np.full(self.size, np.nan) if row is None else self.values[row]
