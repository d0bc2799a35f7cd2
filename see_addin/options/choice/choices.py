"""From a row's terms and its data, in any shape, to the arrays of a choice among several alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from see_addin.cells import Cell
from see_addin.expressions.evaluate import Column, Mask, evaluate, present
from see_addin.expressions.tree import Category, Node, Number
from see_addin.numerics.choice.arrays import Floats, Ints
from see_addin.numerics.choice.design import Design
from see_addin.options import sample
from see_addin.options.base import Entry
from see_addin.options.choice.alternatives import for_each
from see_addin.options.choice.outcomes import in_scope
from see_addin.options.choice.shapes import Shape, read_shape
from see_addin.options.design import CONSTANT, Term, expand_categories, read_terms
from see_addin.options.results import Classes
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, count

#: A term that differs between the rows of fewer cases than this share may be a trait with a typing slip.
RARELY = 0.02


class ChoiceTerm(NamedTuple):
    """An attribute's values are alternatives × cases; a trait has one for each case."""

    name: str
    nodes: Sequence[Node]  # one for each alternative
    values: Column
    entry: Entry | None


@dataclass
class Choices:
    """Every case of the table. The ``used`` ones are the sample; ``known`` ones have all their terms."""

    spec: Spec
    shape: Shape
    terms: list[ChoiceTerm]  # in the design's order: attributes, the constant, traits
    design: Design
    offers: Sequence[Node]  # $AVAIL for each alternative, if given
    known: Mask
    used: Mask
    weights: Floats  # the sample's

    @cached_property
    def sample(self) -> Design:
        return self.design if self.used.all() else self.design.on(np.flatnonzero(self.used))

    @cached_property
    def chosen(self) -> Floats:
        return self.shape.chosen.compress(self.used, axis=1)

    @cached_property
    def rows(self) -> Mask:
        """The first table row of each case in the sample; they come in the cases' order."""
        return np.isin(np.arange(self.spec.frame.size), self.shape.first_rows[self.used])

    @property
    def are_shares(self) -> bool:
        return bool(((self.chosen > 0) & (self.chosen < 1)).any())

    def groups(self, code: str) -> Ints:
        """Each sample case's number from 0 by the ids that an option names."""
        marked = _rows_of(self.spec, self.shape, self.used)
        numbers = np.zeros(self.spec.frame.size)
        numbers[marked] = sample.groups(self.spec, self.spec.arguments[code][0], marked)
        return _one_per_case(self.spec, self.shape, self.used, numbers, code)[self.used].astype(np.intp)

    def classes(self, probabilities: Floats) -> Classes:
        """From the probabilities of all cases."""
        observed, fitted = np.full((2, self.design.alternatives, self.spec.frame.size), np.nan)
        observed[:, self.shape.first_rows] = self.shape.chosen
        fitted[:, self.shape.first_rows] = np.where(self.known, probabilities, np.nan)
        return Classes(self.shape.names, observed, fitted)


def read_choices(spec: Spec) -> Choices:
    shape = read_shape(spec)
    cases, listed = shape.rows.shape[1], shape.rows >= 0
    offers, offered = [], np.ones(listed.shape)
    columns: list[tuple[Node, Column, Cell]] = []
    if spec.has("AVAIL"):
        read = _read(spec, shape, Entry(spec.arguments["AVAIL"][0], spec.row.option.cell), listed, columns)
        if isinstance(read.nodes[0], Category):
            raise SeeError(f"$AVAIL needs numbers, and {read.name} is text.", f'Compare it, as in {read.name}="yes".')
        offers, offered = list(read.nodes), read.values
    available = listed & (np.nan_to_num(offered) != 0)
    typed = [_read(spec, shape, entry, available, columns) for entry in spec.row.x]
    known = available.any(axis=0) & (present(offered) | ~listed).all(axis=0)
    for term in typed:
        known &= (present(term.values) | ~available).all(axis=0)
    used, weights = _sample(spec, shape, columns, known, listed & (offered == 0))
    attributes: list[ChoiceTerm] = []
    traits = [] if spec.has("NC") else [ChoiceTerm(CONSTANT, [Number(1.0)] * len(listed), np.ones(cases), None)]
    for term in typed:
        for column in _expanded(spec, _classified(spec, shape, term, available & known), available, used):
            (attributes if column.values.ndim == 2 else traits).append(column)
            known &= np.atleast_2d(present(column.values) | ~available).all(axis=0)
    if not attributes and not traits:
        raise SeeError("With $NC and no X, nothing is left to estimate.")
    design = Design(
        _stacked(attributes, available & known),
        _stacked(traits, known),
        available,
        _base(spec, shape),
        not spec.has("NC"),
    )
    return Choices(spec, shape, attributes + traits, design, offers, known, used, weights)


def _stacked(terms: list[ChoiceTerm], counted: Mask) -> Floats:
    stack = np.zeros((len(terms), *counted.shape))
    for layer, term in zip(stack, terms):
        np.copyto(layer, term.values, where=counted)
    return stack


def _read(spec: Spec, shape: Shape, entry: Entry, needed: Mask, columns: list[tuple[Node, Column, Cell]]) -> ChoiceTerm:
    """A cell's values for each alternative. ``columns`` gains what must have a value on each table row."""
    nodes = for_each(spec, entry.text, entry.cell, shape.labels, shape.active)
    distinct = list(dict.fromkeys(nodes))
    terms = dict(zip(distinct, read_terms(spec, [(entry, node) for node in distinct])))
    if len({(term.values.dtype, isinstance(term.node, Category)) for term in terms.values()}) > 1:
        raise SeeError(f"{entry.text} is text for some alternatives and a number for others.", cell=entry.cell)
    for node, term in terms.items():
        counts = np.zeros(spec.frame.size, bool)
        for other, rows, wanted in zip(nodes, shape.rows, needed):
            if other == node:
                counts[rows if wanted.all() else rows[wanted]] = True
        columns.append((term.node, term.values if counts.all() else np.where(counts, term.values, 0), entry.cell))
    values = np.empty(shape.rows.shape, terms[nodes[0]].values.dtype)
    for line, node, rows in zip(values, nodes, shape.rows):
        terms[node].values.take(rows, out=line, mode="wrap")
    return ChoiceTerm(entry.text, [terms[node].node for node in nodes], values, entry)


def _sample(
    spec: Spec, shape: Shape, columns: list[tuple[Node, Column, Cell]], known: Mask, barred: Mask
) -> tuple[Mask, Floats]:
    """The cases to estimate on, and their weights. A case that lacks a value for any alternative goes whole."""
    table = spec.frame.table
    asked = sample.wanted(spec)[shape.first_rows]
    answered = asked & present(shape.chosen[0])
    for name, places, wrong in zip(shape.names, shape.rows, answered & barred & (shape.chosen > 0)):
        if wrong.any():
            cause = (
                f"{name} is chosen in {table.describe(np.sort(places[wrong]))}, where $AVAIL marks it as not available."
            )
            raise SeeError(cause, "Correct the data, or leave those out with $WHERE.")
    rows, cell = _rows_of(spec, shape, answered), spec.row.y.cell
    if shape.parts:  # a period that lacks one of them is a hole in the sample
        columns = [*((part, evaluate(part, spec.frame), cell) for part in shape.parts), *columns]
        rows |= asked & np.isnan([values for _, values, _ in columns[: len(shape.parts)]]).any(axis=0)
    else:
        columns = [(Number(0.0), np.zeros(table.size), cell), *columns]
    # A restricted row gives no warning; the one about whole cases follows.
    sample.usable(spec.restricted(rows) if shape.outcome else spec, columns, rows)
    used = answered & known
    if not used.any():
        cause = "There are too few observations: no case in the sample has both a choice and all its terms."
        raise SeeError(cause, "Check the data and the sample.", spec.row.y.cell)
    if shape.outcome and (dropped := answered & ~known).any():
        spec.warn(
            f"The sample for {spec.row.y.text} leaves out {count(int(dropped.sum()), 'case')} in "
            f"{table.describe(np.flatnonzero(_rows_of(spec, shape, dropped)))}, where a term has no value.",
            "Fill in the data, or take the alternative out of the choice set with $AVAIL.",
        )
    by_row = sample.weights(spec, _rows_of(spec, shape, used))
    if by_row is None:
        return used, np.ones(int(used.sum()))
    weights = _one_per_case(spec, shape, used, by_row, "WEIGHT")
    if not (used := used & (weights > 0)).any():
        raise SeeError("There are too few observations: every weight is zero.")
    return used, weights[used]


def _rows_of(spec: Spec, shape: Shape, cases: Mask) -> Mask:
    marked = np.zeros(spec.frame.size, bool)
    marked[shape.rows[(shape.rows >= 0) & cases]] = True
    return marked


def _one_per_case(spec: Spec, shape: Shape, cases: Mask, by_row: Floats, code: str) -> Floats:
    values = by_row[shape.first_rows]
    if (mixed := cases & ((by_row[shape.rows] != values) & (shape.rows >= 0)).any(axis=0)).any():
        rows = spec.frame.table.describe(np.flatnonzero(_rows_of(spec, shape, mixed)))
        cause = f"${code}({spec.arguments[code][0]}) differs between the rows of one case, in {rows}."
        raise SeeError(cause, "Give it the same value on all rows of a case.")
    return values


def _classified(spec: Spec, shape: Shape, term: ChoiceTerm, counted: Mask) -> ChoiceTerm:
    """A term that is the same for all of each case's alternatives becomes a trait.

    Cases that $WHERE leaves out have no say, unless only they have the term at all, as with a tax still to come.
    """
    if len(set(term.nodes)) > 1:
        return term
    first = term.values[counted.argmax(axis=0), np.arange(counted.shape[1])]
    differs = ((term.values != first) & counted).any(axis=0)
    judged = in_scope(spec)[shape.first_rows] & counted.any(axis=0)
    if not differs.any() or (not differs[judged].any() and (first[judged] != 0).any()):
        first[differs] = None
        return term._replace(values=first)
    if differs.sum() < RARELY * len(differs) and (first[~differs] != 0).any():
        rows = spec.frame.table.describe(np.flatnonzero(_rows_of(spec, shape, differs)))
        raise SeeError(
            f"{term.name} is the same on all rows of a case, except in {rows}, so it is not clear whether it "
            "describes the chooser or the alternative.",
            f'Correct those rows. If it is meant to differ, type IF(ALT="{shape.names[0]}", 1, 1+0)*({term.name}).',
            term.entry.cell if term.entry else None,
        )
    return term


def _expanded(spec: Spec, term: ChoiceTerm, available: Mask, used: Mask) -> list[ChoiceTerm]:
    """A category's dummies, on the levels that the sample has among all alternatives."""
    if not isinstance(term.nodes[0], Category):
        return [term]
    assert term.entry
    if spec.frame.axis and term.values.ndim == 2:
        raise SeeError(
            "Over time, cat. cannot differ between alternatives.", "Type a term for each level.", term.entry.cell
        )
    counted = (available & used).T.ravel() if term.values.ndim == 2 else used
    dummies = expand_categories([Term(term.name, term.nodes[0], term.values.T.ravel(), term.entry)], counted)
    return [
        ChoiceTerm(dummy.name, [dummy.node] * len(available), dummy.values.reshape(term.values.T.shape).T, term.entry)
        for dummy in dummies
    ]


def _base(spec: Spec, shape: Shape) -> int:
    if not spec.has("BASE"):
        return 0
    number = shape.labels.number(spec.arguments["BASE"][0], "$BASE")
    if number not in shape.active:
        raise SeeError(f"{shape.labels.names[number]} is zero throughout, so it cannot be the base.")
    return shape.active.index(number)
