"""A system of rules as a short list of array operations on a file of registers.

Operations of one kind that are ready at the same time form one step, whichever equations they belong to,
so the cost of a period goes by the model's depth and hardly by its number of equations.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from see_addin.expressions.functions import FUNCTIONS, Array
from see_addin.expressions.tree import Call, Coefficient, Node, Number, Variable
from see_addin.numerics.graphs import blocks, is_loop, tear

Index = NDArray[np.intp]

#: A register and when it is ready: the phase (odd ones are loops), then the depth within it.
_Slot = tuple[int, int, int]


def _prefer(given: Array, computed: Array) -> Array:
    return np.where(np.isnan(given), computed, given)


_APPLY = {name: function.apply for name, function in FUNCTIONS.items()} | {"given": _prefer}


class Step(NamedTuple):
    apply: Callable[..., Array]
    out: slice
    args: list[Any]  # each an Index or, where that saves a copy, a slice


def _selection(registers: list[int]) -> Index | slice:
    first, size = registers[0], len(registers)
    return slice(first, first + size) if registers == list(range(first, first + size)) else np.array(registers)


def play(steps: Sequence[Step], registers: Array) -> None:
    take = registers.take
    for apply, out, args in steps:
        operands = [registers[arg] if type(arg) is slice else take(arg, 0) for arg in args]
        if type(apply) is np.ufunc:
            apply(*operands, out=registers[out])
        else:
            registers[out] = apply(*operands)


@dataclass
class Phase:
    """Steps to play once or, with ``sizes``, until each loop's ``results`` equal its ``guesses``."""

    steps: list[Step] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    torn: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    guesses: Index = field(default_factory=lambda: np.empty(0, int))
    results: Index = field(default_factory=lambda: np.empty(0, int))

    @cached_property
    def inputs(self) -> Index:
        """The registers that it reads."""
        read = [np.r_[arg] for step in self.steps for arg in step.args]
        return np.unique(np.concatenate([self.results, *read]))


class Tape:
    """``needs`` lists the keys that each rule reads in the same period. A value given for a key in
    ``sometimes_given`` stands in place of its rule's."""

    def __init__(
        self, rules: Mapping[str, Node], needs: Mapping[str, Sequence[str]], sometimes_given: Collection[str]
    ) -> None:
        self.size = 0
        self._groups: dict[tuple[int, int, str], list[tuple[int, ...]]] = defaultdict(list)
        self._current: dict[str, _Slot] = {}
        self._loads: dict[tuple[str, int], _Slot] = {}
        self._constants: dict[float | Coefficient, _Slot] = {}
        self._timed: dict[Node, _Slot] = {}
        self._rules, self._sometimes_given = rules, sometimes_given
        self._phases: dict[int, Phase] = defaultdict(Phase)
        self._guesses: dict[str, int] = {}
        for block in blocks(needs):
            if is_loop(block, needs):
                self._add_loop(block, needs)
            else:
                self._current[block[0]] = self._rule(block[0])
        # Renumber, so that each step writes one slice.
        groups = sorted(self._groups.items())
        computed = [operation[0] for _, group in groups for operation in group]
        leaves = np.delete(np.arange(self.size), computed)
        number = np.argsort(np.concatenate([leaves, computed]).astype(int))
        registers = number.tolist()
        for (phase, _, function), group in groups:
            out, *args = ([registers[old] for old in column] for column in zip(*group))
            step = Step(_APPLY[function], slice(out[0], out[-1] + 1), list(map(_selection, args)))
            self._phases[phase].steps.append(step)
        for loops in self._phases.values():
            loops.guesses = number[[self._guesses[key] for key in loops.torn]]
            loops.results = number[[self._current[key][2] for key in loops.torn]]
        self.phases = [phase for _, phase in sorted(self._phases.items())]
        self.results = {key: registers[slot[2]] for key, slot in self._current.items()}
        self.loads = {leaf: registers[slot[2]] for leaf, slot in self._loads.items()}
        self.constants = {leaf: registers[slot[2]] for leaf, slot in self._constants.items()}
        self.timed = {leaf: registers[slot[2]] for leaf, slot in self._timed.items()}

    def _add_loop(self, block: list[str], needs: Mapping[str, Sequence[str]]) -> None:
        inputs = [self._current[need][0] for key in block for need in needs[key] if need in self._current]
        phase = max(inputs, default=0) | 1
        torn, order = tear(block, needs)
        for key in torn:
            self._current[key] = self._new(phase)
            self._guesses[key] = self._current[key][2]
        results = {}
        for key in order:
            results[key] = self._rule(key)
            self._current.setdefault(key, results[key])
        self._current.update({key: (phase + 1, 0, slot[2]) for key, slot in results.items()})
        self._phases[phase].sizes.append(len(torn))
        self._phases[phase].torn += torn
        self._phases[phase].members += block

    def _rule(self, key: str) -> _Slot:
        slot = self._node(self._rules[key])
        return self._operation("given", self._load(key, 0), slot) if key in self._sometimes_given else slot

    def _new(self, phase: int = 0, depth: int = 0) -> _Slot:
        self.size += 1
        return phase, depth, self.size - 1

    def _load(self, key: str, lag: int) -> _Slot:
        return self._loads.get((key, lag)) or self._loads.setdefault((key, lag), self._new())

    def _operation(self, function: str, *args: _Slot) -> _Slot:
        phase, depth, _ = max(args)
        slot = self._new(phase, depth + 1)
        self._groups[phase, depth + 1, function].append((slot[2], *[arg[2] for arg in args]))
        return slot

    def _node(self, node: Node) -> _Slot:
        if type(node) is Call:
            args = [self._node(arg) for arg in node.args]
            if not FUNCTIONS[node.function].folds:
                return self._operation(node.function, *args)
            args.sort()  # what is ready early is combined early, outside any loop
            while len(args) > 1:
                pairs = [self._operation(node.function, *pair) for pair in zip(args[::2], args[1::2])]
                args = pairs + args[2 * len(pairs) :]
            return args[0]
        if type(node) is Variable:
            return (not node.lag and self._current.get(node.key)) or self._load(node.key, node.lag)
        if isinstance(node, Number | Coefficient):
            constant = node.value if isinstance(node, Number) else node
            return self._constants.get(constant) or self._constants.setdefault(constant, self._new())
        return self._timed.get(node) or self._timed.setdefault(node, self._new())
