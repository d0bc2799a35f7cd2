"""Reading a Y that is yes or no, a share, or an ordered level."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from see_addin.cells import key_of
from see_addin.expressions.evaluate import Column, Mask, present
from see_addin.numerics.choice.arrays import Floats
from see_addin.options import sample
from see_addin.options.choice.labels import Labels
from see_addin.options.design import Term
from see_addin.options.spec import Spec, located
from see_addin.problems import SeeError, listing

_NO, _YES = re.compile(r"n|false|f|none|0|(no|not|non)\b.*"), re.compile(r"y|true|t|1|yes\b.*")
ZERO_ONE = Labels(["0", "1"], ["0", "1"])


class Outcome(NamedTuple):
    """``y`` holds each row's level from 0, or its share; ``typed`` is the column as the user has it."""

    y: Term
    labels: Labels
    typed: Column
    is_share: bool = False

    def predictions(self, probabilities: Floats) -> dict[str, Column]:
        """The columns to add to a case table. Of two outcomes, the second's probability says all."""
        if self.is_share:
            return {f"{self.y.name} predicted": probabilities[1]}
        return dict([*self.labels.predictions(self.y.name, probabilities, self.typed).items()][len(self.labels) == 2 :])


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
    return coded(spec, typed, labels, scope)


def read_marks(spec: Spec, cases: int) -> Outcome:
    """Y with a row per alternative, where 1 is the label that marks the row chosen in each of so many ``cases``."""
    typed, scope, name = read_y(spec), in_scope(spec), spec.row.y.text
    seen = typed[scope & present(typed)]
    if typed.dtype == object and len(set(seen.tolist())) == 1:  # an x, with the other rows left blank
        names = [f"not {seen[0]}", seen[0]]
        return coded(spec, typed, Labels(names, names), scope)
    outcome = read_binary(spec)
    first, second = names = list(outcome.labels.names)
    if _says_no(first, second):
        return outcome
    times = [int((outcome.y.values[scope] == level).sum()) for level in (0, 1)]
    if max(times) <= cases:
        raise SeeError(
            f"{name} is {first} or {second}, and it is not clear which of them marks the row chosen.",
            f"Say which in Y, as in {name}=" + (f'"{first}".' if typed.dtype == object else f"{first}."),
            spec.row.y.cell,
        )
    return outcome if times[1] < times[0] else coded(spec, typed, Labels(names[::-1], names[::-1]), scope)


def _says_no(first: str, second: str) -> bool:
    """Whether the words themselves make the first a no and the second a yes."""
    return bool(_NO.fullmatch(key_of(first)) or _YES.fullmatch(key_of(second)))


def found_labels(spec: Spec, typed: Column, where: Mask) -> Labels:
    """Y's labels as they come, but a no before its yes."""
    with located(spec.row.y.cell):
        labels = Labels.found(typed, where, spec.row.y.text)
    if typed.dtype == object and len(labels) == 2 and _says_no(*labels.names[::-1]):
        return Labels(labels.names[::-1], labels.codes[::-1])
    return labels


def read_ordered(spec: Spec) -> Outcome:
    typed, scope = read_y(spec), in_scope(spec)
    labels = _labels(spec, typed, scope)
    if typed.dtype == object and not spec.has("ORDER"):
        raise SeeError(
            f"The order of {spec.row.y.text}'s labels is not known: {listing(labels.names)}.",
            "List them from lowest to highest, as in $ORDER(Low, Medium, High).",
        )
    return coded(spec, typed, labels, scope)


def _labels(spec: Spec, typed: Column, scope: Mask) -> Labels:
    return Labels.typed(spec, "ORDER") if spec.has("ORDER") else found_labels(spec, typed, scope)


def coded(spec: Spec, typed: Column, labels: Labels, scope: Mask) -> Outcome:
    numbers = labels.numbers(spec, typed, scope, spec.row.y.text, "ORDER")
    return Outcome(Term(spec.row.y.text, spec.left, np.where(numbers < 0, np.nan, numbers), spec.row.y), labels, typed)
