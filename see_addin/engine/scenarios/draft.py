"""Changing a system's rules, period by period. Changes become rules, so a scenario's sheet has live formulas."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import count, groupby

import numpy as np

from see_addin.cells import Cell, key_of
from see_addin.engine.scenarios.changes import Change
from see_addin.engine.scenarios.steps import Steps, joined, mapped, reads_own
from see_addin.engine.system import Projection, System
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import (
    Calendar,
    Coefficient,
    Interpolated,
    Node,
    Number,
    Variable,
    call,
    lagged,
    minus,
    rewrite,
    total,
)
from see_addin.options.results import Rule

_TREND = Calendar("trend", "TREND")


class Draft:
    """The base system and what has been changed in it.

    To *detach* a variable is to move its steps to a new, unadjusted variable, whose own lags no change can reach.
    """

    def __init__(self, base: System) -> None:
        self.base = base
        self.names = dict(base.names)
        self.steps: dict[str, Steps] = {}
        self.known: dict[str, Array] = {}
        self.origins: dict[str, str] = {}
        self.cells: dict[str, Cell] = {}
        #: The series behind numbers that were worked out once, and that no formula follows.
        self.stored: set[str] = set()
        #: Each share that this round of changes may move, and what it was before them.
        self.shares: dict[str, Variable] = {}
        self._changed: set[tuple[str, int]] = set()  # in this round
        self._pinned: set[tuple[str, int]] = set()  # in earlier rounds
        self._growing: set[tuple[str, int]] = set()  # at a rate that this round has given
        self._before = self  # as the last round left it

    def further(self) -> "Draft":
        """A copy, for another round of changes."""
        draft = copy(self)
        vars(draft).update({name: copy(value) for name, value in vars(self).items() if isinstance(value, dict | set)})
        draft.steps = {key: list(steps) for key, steps in self.steps.items()}
        draft.shares, draft._changed, draft._pinned = {}, set(), self._pinned | self._changed
        draft._growing, draft._before = set(), self
        return draft

    def apply(self, change: Change, parent: Projection, held: bool) -> None:
        """``held`` says that the variable's rule merely repeats its last value."""
        key, size = change.key, self.base.axis.size
        span, after = range(change.first, min(change.last + 1, size)), range(change.last + 1, size)
        self._open(change)
        if change.kind in ("add", "multiply"):
            self._adjust(key, span, "+" if change.kind == "add" else "*", Number(change.value))
            return
        stop = span.stop if change.kind == "set" else size
        others = self._steps(key)[: span.start] + self._steps(key)[stop:]
        if reads_own(others, key, lags=held and change.kind == "set" and bool(after)):
            self._detach([key])
        own = Variable(key, self.names[key])
        if change.kind != "grow":
            self._growing -= {(key, period) for period in range(span.start, stop)}
        if change.kind == "set":
            self._put(key, span, Number(change.value))
        elif change.kind == "reach":
            rest = call("/", minus(change.value, lagged(own, 1)), minus(change.last + 2, _TREND))
            self._put(key, span, total(lagged(own, 1), rest))
            self._put(key, range(change.last, size), Number(change.value))
        else:
            axis = self.base.axis
            before = lagged(own, axis.seasons)
            path = parent.column(key)
            if onward := [t for t in after if (key, t) not in self._growing and not np.isnan(path[t])]:
                self._put(key, onward, call("*", before, self._growth(key, parent)))
            self._growing |= {(key, period) for period in span}
            self._put(key, span, call("*", before, Coefficient((1 + change.value) ** (axis.seasons / axis.per_year))))

    def phase_in(self, change: Change, factor: Coefficient) -> None:
        """Multiply a target's lever by a factor that starts from 1 before the change, and is held after it."""
        self._open(change)
        done = call("/", minus(_TREND, change.first), change.last - change.first + 1)
        rising = call("+", 1, call("*", minus(factor, 1), done))
        self._adjust(change.key, range(change.first, change.last), "*", rising)
        self._adjust(change.key, range(change.last, self.base.axis.size), "*", factor)

    def finish(self) -> System:
        """End this round of changes."""
        for members in self.families():
            self._rescale(members)
        base = self.base
        extra = ((0, len(self.names) - len(base.names)), (0, 0))
        system = replace(base, names=self.names, rules=dict(base.rules), origins=self.origins)
        system.known, system.computed = np.pad(base.known, extra), np.pad(base.computed, extra)
        for key, steps in self.steps.items():
            row = system.index[key]
            system.known[row], system.computed[row] = self._known(key), [step is not None for step in steps]
            if system.computed[row].any():
                cell = self.cells.get(key) or base.rules[self.origins.get(key, key)].cell
                rule = Rule(Variable(key, self.names[key]), joined(steps, base.axis), cell)
                system.rules[key] = replace(rule, family=self._family(key))
        return system

    def families(self) -> list[list[str]]:
        """The sets of shares that this round moves."""
        return [list(members) for _, members in groupby(self.shares, self._family)]

    def _family(self, key: str) -> str:
        return self.base.rules[key].family if key in self.base.rules else ""

    def _steps(self, key: str) -> Steps:
        if key in self.steps:
            return self.steps[key]
        applies = self.base.computed[self.base.index[key]].tolist()
        return [self.base.rules[key].expression if computed else None for computed in applies]

    def _known(self, key: str) -> Array:
        return self.known[key] if key in self.known else self.base.known[self.base.index[key]]

    def _put(self, key: str, periods: Sequence[int], step: Node) -> None:
        steps = self.steps[key] = self._steps(key)
        self.known[key] = self._known(key).copy()
        self.known[key][list(periods)] = np.nan
        for period in periods:
            steps[period] = step
            self._changed.add((key, period))

    def _open(self, change: Change) -> None:
        if (family := self._family(change.key)) and change.key not in self.shares:
            members = [key for key, rule in self.base.rules.items() if rule.family == family]
            self.shares |= self._detach(members)
            self.cells |= dict.fromkeys(members, change.cell)
        self.cells[change.key] = change.cell

    def _new(self, key: str, label: str, known: Array) -> Variable:
        names = (f"{self.names[key]} ({label}{f' {number}' * (number > 1)})" for number in count(1))
        name = next(name for name in names if key_of(name) not in self.names)
        self.names[key_of(name)], self.known[key_of(name)] = name, known
        self.steps[key_of(name)] = [None] * len(known)
        return Variable(key_of(name), name)

    def _copy(self, keys: list[str], label: str, source: "Draft") -> dict[str, Variable]:
        """New variables that go on as these do in ``source``, whatever becomes of these."""
        copies = {key: self._new(key, label, source._known(key)) for key in keys}

        def to_copy(leaf: Node) -> Node:
            if isinstance(leaf, Interpolated) and leaf.variable.key in copies:
                return replace(leaf, variable=copies[leaf.variable.key])
            if isinstance(leaf, Variable) and leaf.key in copies and (leaf.lag or len(copies) > 1):
                return lagged(copies[leaf.key], leaf.lag)
            return leaf

        for key, new in copies.items():
            self.steps[new.key] = mapped(source._steps(key), partial(rewrite, change=to_copy))
            self.origins[new.key] = key
            if key in self.cells:
                self.cells[new.key] = self.cells[key]
        return copies

    def _detach(self, keys: list[str]) -> dict[str, Variable]:
        copies = self._copy(keys, "unadjusted", self)
        for key, unadjusted in copies.items():
            self.steps[key] = [step and unadjusted for step in self._steps(key)]
        return copies

    def _adjust(self, key: str, span: range, operator: str, amount: Node) -> None:
        steps, known = self._steps(key), self._known(key)
        # A driver that is read with a lag need not have its last values.
        periods = [period for period in span if steps[period] or not np.isnan(known[period])]
        typed = next((Variable(name, self.names[name]) for name, of in self.origins.items() if of == key), None)
        if reads_own(steps, key) or (typed is None and any(steps[period] is None for period in periods)):
            typed = self._detach([key])[key]
        for step, run in groupby(periods, self._steps(key).__getitem__):
            before = step or typed
            assert before
            self._put(key, list(run), call(operator, before, amount))

    def _growth(self, key: str, parent: Projection) -> Node:
        """The factor by which a variable grew, from a year before, in the run that this one is based on."""
        path = parent.column(key)
        if self.base.upstream({key}) == {key} and not self._family(key):
            now = self._copy([key], "base path", self._before)[key]
        else:  # its own equation would follow this scenario's other changes
            now = self._new(key, "base path", path)
            self.stored |= parent.system.upstream({key})
        before = lagged(now, self.base.axis.seasons)
        ratio = call("/", now, before)
        return call("IF", call("=", before, 0), 1, ratio) if (path[self.base.last_actual :] == 0).any() else ratio

    def _rescale(self, members: list[str]) -> None:
        """The shares that no change has set take up what those that were changed leave."""

        def state(period: int) -> list[tuple[Node | None, bool]]:
            return [
                (self.steps[key][period] if (key, period) in self._changed else None, (key, period) in self._pinned)
                for key in members
            ]

        changed = set(self._changed)
        for found, run in [(found, list(run)) for found, run in groupby(range(self.base.axis.size), state)]:
            moved = [minus(self.shares[key], step) for key, (step, _) in zip(members, found) if step]
            others = {key: pinned for key, (step, pinned) in zip(members, found) if not step}
            free = [key for key, pinned in others.items() if not pinned] or list(others)
            if moved and free:
                scale = call("+", 1, call("/", total(*moved), total(*(self.shares[key] for key in free))))
                for key in free:
                    self._put(key, run, call("*", self.shares[key], scale))
        self._changed = changed
