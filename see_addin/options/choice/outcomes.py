"""Reading a Y that is yes or no, a share, or an ordered level."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from see_addin.cells import key_of
from see_addin.expressions.evaluate import Column, Mask, present
from see_addin.options import sample
from see_addin.options.choice.labels import Labels
from see_addin.options.design import Term
from see_addin.options.spec import Spec, located
from see_addin.problems import SeeError, listing

_NO, _YES = {"no", "n", "false", "f", "none", "0"}, {"yes", "y", "true", "t", "1"}
ZERO_ONE = Labels(["0", "1"], ["0", "1"])


class Outcome(NamedTuple):
    """``y`` holds each row's level from 0, or its share; ``typed`` is the column as the user has it."""

    y: Term
    labels: Labels
    typed: Column
    is_share: bool = False


def in_scope(spec: Spec) -> Mask:
    """The rows that the model is about. They are the same in every fold of a cross-validation, and so is Y's coding."""
    return sample.wanted(replace(spec, within=None))


def read_y(spec: Spec) -> Column:
    with located(spec.row.y.cell):
        return spec.frame.levels(spec.left)


def read_binary(spec: Spec) -> Outcome:
    """Of two labels, 1 is the later in $ORDER, else the higher number, else yes, else the second to appear."""
    typed, scope, name = read_y(spec), in_scope(spec), spec.row.y.text
    if typed.dtype != object and not spec.has("ORDER"):
        outside = scope & ((typed < 0) | (typed > 1))
        if not outside.any():
            values = np.where((typed < 0) | (typed > 1), np.nan, typed)
            is_share = bool(((values > 0) & (values < 1))[scope].any())
            return Outcome(Term(name, spec.left, values, spec.row.y), ZERO_ONE, typed, is_share)
        if spec.frame.axis or len(np.unique(typed[scope & present(typed)])) > 2:
            raise SeeError(
                f"{name} is outside 0 to 1 in {spec.frame.table.describe(np.flatnonzero(outside))}.",
                f"Y must be 0/1, two labels or a share. For per cent type {name}/100; "
                "for more than two outcomes use $MNL or $OLOGIT.",
                spec.row.y.cell,
            )
    labels = _labels(spec, typed, scope)
    if len(labels) > 2:
        cause = f"{name} has {len(labels)} outcomes, where two are needed: {listing(labels.names)}."
        raise SeeError(cause, "Correct the data, or use $MNL or $OLOGIT.", spec.row.y.cell)
    if (
        not spec.has("ORDER")
        and (key_of(labels.names[0]) in _YES or key_of(labels.names[1]) in _NO)
        and typed.dtype == object
    ):
        labels = Labels(labels.names[::-1], labels.codes[::-1])
    return _coded(spec, typed, labels, scope)


def read_ordered(spec: Spec) -> Outcome:
    typed, scope = read_y(spec), in_scope(spec)
    labels = _labels(spec, typed, scope)
    if typed.dtype == object and not spec.has("ORDER"):
        raise SeeError(
            f"The order of {spec.row.y.text}'s labels is not known: {listing(labels.names)}.",
            "List them from lowest to highest, as in $ORDER(Low, Medium, High).",
        )
    return _coded(spec, typed, labels, scope)


def _labels(spec: Spec, typed: Column, scope: Mask) -> Labels:
    if spec.has("ORDER"):
        return Labels.typed(spec, "ORDER")
    with located(spec.row.y.cell):
        return Labels.found(typed, scope, spec.row.y.text)


def _coded(spec: Spec, typed: Column, labels: Labels, scope: Mask) -> Outcome:
    numbers = labels.numbers(spec, typed, scope, spec.row.y.text, "ORDER")
    return Outcome(Term(spec.row.y.text, spec.left, np.where(numbers < 0, np.nan, numbers), spec.row.y), labels, typed)
