"""From a row's terms to the columns of a regression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from see_addin.cells import as_text, key_of
from see_addin.expressions.evaluate import Column, Mask, evaluate, evaluate_any, present
from see_addin.expressions.functions import Array
from see_addin.expressions.render import to_text
from see_addin.expressions.tree import Calendar, Category, Node, Number, Text, call, lag_between, walk
from see_addin.numerics.regression import correlations
from see_addin.options import sample
from see_addin.options.base import MANY, Entry, Option
from see_addin.options.scales import Scale, scale_of_y, takes_log
from see_addin.options.spec import Spec, located
from see_addin.problems import Problem, SeeError, did_you_mean, listing

CONSTANT = "const"
MAX_LEVELS = 500

OPTIONS = [
    Option("NC", "$NC", "No constant."),
    Option("FIX", "$FIX(X2=-0.2)", "Impose a coefficient; the others are estimated.", (1, MANY)),
]


class Term(NamedTuple):
    """One column, with a value for every period or table row. ``entry`` is None for the constant."""

    name: str
    node: Node
    values: Column
    entry: Entry | None


def read_terms(spec: Spec, typed: Sequence[tuple[Entry, Node]] | None = None) -> list[Term]:
    """The row's X terms, or these, in the estimated scale. A categorical one is still a column of levels."""
    terms = []
    for entry, node in zip(spec.row.x, spec.right) if typed is None else typed:
        with located(entry.cell):
            values = spec.frame.levels(node.of) if isinstance(node, Category) else evaluate_any(node, spec.frame)
        if values.dtype == object and not isinstance(node, Category):
            node = Category(node)
        elif not isinstance(node, Category) and takes_log(spec, node, values):
            node = call("LN", node)
            values = np.log(np.where(values > 0, values, np.nan))
        terms.append(Term(entry.text, node, values, entry))
    return terms


def expand_categories(terms: Sequence[Term], used: Mask) -> list[Term]:
    """A dummy in place of each level that the sample has, less the base. Other levels have no value."""
    expanded = []
    for term in terms:
        if not isinstance(term.node, Category):
            expanded.append(term)
            continue
        assert term.entry
        levels = list(dict.fromkeys(term.values[used & present(term.values)].tolist()))
        if term.values.dtype != object:
            levels.sort()
        with located(term.entry.cell):
            base = _base_level(term.node, levels)
        tests = {level: call("=", term.node.of, Text(level) if isinstance(level, str) else level) for level in levels}
        numbers = {level: number for number, level in enumerate(levels)}
        codes = np.array([numbers.get(value, np.nan) for value in term.values.tolist()])
        stem = term.name[: term.name.rindex("(")] if term.node.base is not None else term.name
        for position, level in enumerate(level for level in levels if level != base):
            # In a forecast, a level that the sample lacks divides by zero, and cannot pass for the base.
            guarded = position == 0 and term.values.dtype != object and len(levels) < 250
            node = call("/", tests[level], call("OR", *tests.values())) if guarded else tests[level]
            values = np.where(np.isnan(codes), np.nan, codes == numbers[level])
            expanded.append(Term(f"{stem}[{as_text(level)}]", node, values, term.entry))
    return expanded


def _base_level(category: Category, levels: list[float | str]) -> float | str:
    name = to_text(category.of)
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise SeeError(f"{name} has {len(levels):,} levels in the sample; a category takes 2 to {MAX_LEVELS}.")
    spelled = {key_of(as_text(level)): level for level in levels}
    wanted = as_text(levels[0] if category.base is None else category.base)
    if key_of(wanted) not in spelled:
        remedy = did_you_mean(wanted, map(as_text, levels)) or f"Its levels are {listing([*map(as_text, levels)])}."
        raise SeeError(f"{wanted} is not a level of {name} in the sample.", remedy)
    return spelled[key_of(wanted)]


def fixed_by_name(spec: Spec) -> Iterator[tuple[str, float]]:
    """Each argument of $FIX: what it names, and the value."""
    for argument in spec.arguments.get("FIX", ()):
        name, equals, value = argument.rpartition("=")
        if not equals:
            raise SeeError(
                f"$FIX({argument}) gives no value.", "Type it as in $FIX(X2=-0.2), with a point for decimals."
            )
        yield name, spec.number(value, "FIX")


def fixed_values(spec: Spec) -> dict[Entry, float]:
    """The coefficients that $FIX imposes."""
    fixed = {}
    for name, value in fixed_by_name(spec):
        if (entry := spec.entry(name, "FIX")) in fixed:
            raise SeeError(f"$FIX names {entry.text} twice.")
        fixed[entry] = value
    return fixed


def refuse_empty_terms(spec: Spec, terms: Sequence[Term], used: Mask) -> None:
    """A term that is zero throughout the sample has no coefficient."""
    errors = []
    for term in terms:
        if term.entry and not term.values[used].any():
            dummy = any(isinstance(leaf, Calendar) and leaf.kind == "span" for leaf in walk(term.node))
            cause = f"{term.name} {'lies outside' if dummy else 'is zero throughout'} the sample, "
            remedy = "Remove it, or impose its coefficient with $FIX."
            errors.append(Problem("error", f"{cause}{sample.describe(spec, used)}.", remedy, term.entry.cell))
    spec.frame.problems.refuse(errors)


@dataclass
class Design:
    """Y and the terms of a linear equation, in the estimated scale, with the constant first if there is one."""

    scale: Scale
    y: Term
    terms: list[Term]
    instruments: list[Term]
    used: Mask
    weights: Array | None

    @property
    def has_constant(self) -> bool:
        return self.terms[0].entry is None

    @cached_property
    def x(self) -> Array:
        return np.array([term.values for term in self.terms]).T

    @cached_property
    def correlations(self) -> Array:
        """Of Y and the terms other than the constant."""
        series = [term.values for term in (self.y, *self.terms[self.has_constant :])]
        return correlations(series, np.flatnonzero(self.used), self.weights)

    @cached_property
    def own_lags(self) -> dict[int, int]:
        """For each term that is a lag of Y, its place among the terms and its lag."""
        lags = {place: lag_between(self.y.node, term.node) for place, term in enumerate(self.terms)}
        return {place: lag for place, lag in lags.items() if lag is not None and lag > 0}


def read_design(
    spec: Spec, first: Sequence[Term] = (), instruments: Sequence[Term] = (), y: Term | None = None
) -> Design:
    """``first`` are terms that the method itself puts before the typed ones; ``y`` is its own coding of Y."""
    typed = [*first, *read_terms(spec)]
    scale = scale_of_y(spec)
    y_node = scale.apply(spec.left)
    with located(spec.row.y.cell):
        y = y or Term(spec.row.y.text, y_node, evaluate(y_node, spec.frame), spec.row.y)
    for term in typed:
        if term.entry and term.node == y_node:
            raise SeeError(
                f"{term.name} is Y itself.", f"For its value a period before, type lag1.{term.name}.", term.entry.cell
            )
    columns = [(term.node, term.values, term.entry.cell) for term in (y, *typed, *instruments) if term.entry]
    used = sample.usable(spec, columns, sample.wanted(spec))
    weights = sample.weights(spec, used)
    if not used.any():
        empty = [term.name for term in (y, *typed, *instruments) if not present(term.values).any()]
        cause = f"{listing(empty)} has no history." if empty else "Y and the terms never all have values in the sample."
        raise SeeError(f"There are too few observations: {cause}", "Check the data, the lags and the sample.")
    constant = [] if spec.has("NC") else [Term(CONSTANT, Number(1.0), np.ones(spec.frame.size), None)]
    terms = constant + expand_categories(typed, used)
    if not terms:
        raise SeeError("With $NC and no X, nothing is left to estimate.")
    return Design(scale, y, terms, constant + expand_categories(instruments, used), used, weights)
