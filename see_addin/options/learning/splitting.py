"""The folds of $CV and $FOLDS, and those inside a row's sample that choose its λ or its settings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from see_addin.cells import as_text
from see_addin.expressions.evaluate import Mask
from see_addin.numerics.choice.arrays import Ints
from see_addin.numerics.learning import folds
from see_addin.numerics.learning.folds import Fold
from see_addin.numerics.learning.scores import Truth
from see_addin.options import sample
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, count

DEFAULT_FOLDS = 5
MOST_FOLDS = 1000
#: Forward folds keep at least this many periods for the first estimate.
LEAST_TRAINING = 3


@dataclass(frozen=True)
class Cases:
    """A sample's cases or periods, in the table's order, with what happened in each."""

    truth: Truth
    #: For each row of the table or period, the number of its case; -1 outside the sample.
    member: Ints

    @classmethod
    def of(cls, truth: Truth, used: Mask) -> "Cases":
        return cls(truth, np.where(used, np.cumsum(used) - 1, -1))

    @classmethod
    def spanning(cls, truth: Truth, rows: Ints, table_size: int) -> "Cases":
        """``rows`` is alternatives × cases: the table row of each, or -1."""
        member = np.full(table_size, -1)
        member[rows[rows >= 0]] = np.nonzero(rows >= 0)[1]
        return cls(truth, member)

    @property
    def size(self) -> int:
        return len(self.truth.weights)

    @cached_property
    def used(self) -> Mask:
        return self.member >= 0

    @cached_property
    def first_rows(self) -> Ints:
        return np.flatnonzero(self.used)[np.unique(self.member[self.used], return_index=True)[1]]

    def rows(self, cases: Mask) -> Mask:
        return self.used & cases[self.member]

    def on(self, cases: Mask) -> "Cases":
        return Cases(self.truth.on(cases), np.where(self.rows(cases), (np.cumsum(cases) - 1)[self.member], -1))


def whole_number(spec: Spec, text: str, code: str, least: int, most: int) -> int:
    number = spec.number(text, code)
    if number % 1 or not least <= number <= most:
        raise SeeError(f"${code} takes a whole number from {least} to {most:,}, not {text}.")
    return int(number)


def scoring_folds(spec: Spec, cases: Cases) -> dict[str, Fold]:
    """By name, the folds that the row's $CV or $FOLDS asks for."""
    if spec.has("FOLDS"):
        text = spec.arguments["FOLDS"][0]
        numbers = _given(spec, cases)
        if not numbers.any():
            raise SeeError(f"$FOLDS needs several folds, and {text} has one value in the sample.")
        if numbers.max() >= MOST_FOLDS:
            raise SeeError(f"{text} has {numbers.max() + 1:,} values: too many folds.", f"For ids, use $CV(5, {text}).")
        made = _cut(spec, numbers)
        labels = spec.frame.levels(spec.parse(text))[cases.first_rows]
        names = [f"{text} {as_text(labels[fold.test].tolist()[0])}" for fold in made]
    else:
        wanted, (most, unit) = _wanted(spec), _most(spec, cases)
        if wanted > most:
            raise SeeError(
                f"There are too few {unit} for {count(wanted, 'fold')}: the sample allows {max(most, 0)}.",
                "Ask for fewer folds, or widen the sample.",
            )
        made = _cut(spec, _numbers(spec, cases, wanted))
        names = [f"Fold {number + 1}" for number in range(len(made))]
    if spec.frame.axis:
        names = [spec.frame.table.describe(cases.first_rows[fold.test].tolist()) for fold in made]
    return dict(zip(names, made))


def inner_folds(spec: Spec, cases: Cases, most: int = 10, groups: Ints | None = None) -> list[Fold]:
    """Folds of the same kind as the row's own, as many as the sample allows; none if it is too small.

    ``groups`` are kept whole if the row names no ids or folds of its own.
    """
    if spec.has("FOLDS") and not spec.frame.axis and (given := _given(spec, cases)).any():
        return _cut(spec, given % most)
    wanted = min(_wanted(spec), most, _most(spec, cases)[0])
    if wanted < (1 if spec.frame.axis else 2) or cases.size <= LEAST_TRAINING:
        return []
    if groups is not None and not _id(spec):
        return _cut(spec, folds.deal_groups(groups, wanted, spec.seed))
    return _cut(spec, _numbers(spec, cases, wanted))


def _wanted(spec: Spec) -> int:
    typed = spec.arguments.get("CV")
    return whole_number(spec, typed[0], "CV", 2, MOST_FOLDS) if typed else DEFAULT_FOLDS


def _id(spec: Spec) -> str:
    text = "".join(spec.arguments.get("CV", [])[1:])
    if text and spec.frame.axis:
        raise SeeError(f"Over time, folds go forward, and cannot follow {text}.", "Type $CV(5) alone.")
    return text


def _most(spec: Spec, cases: Cases) -> tuple[int, str]:
    """How many folds there could be, and what limits that."""
    if text := _id(spec):
        return int(_groups(spec, text, cases).max()) + 1, f"values of {text}"
    return (cases.size - LEAST_TRAINING, "periods") if spec.frame.axis else (cases.size, "cases")


def _numbers(spec: Spec, cases: Cases, wanted: int) -> Ints:
    if spec.frame.axis:
        return folds.later_half(cases.size, wanted)
    if text := _id(spec):
        return folds.deal_groups(_groups(spec, text, cases), wanted, spec.seed)
    return folds.deal(cases.truth.strata, wanted, spec.seed)


def _cut(spec: Spec, numbers: Ints) -> list[Fold]:
    return folds.each_from_earlier(numbers) if spec.frame.axis else folds.each_held_out(numbers)


def _given(spec: Spec, cases: Cases) -> Ints:
    text = spec.arguments["FOLDS"][0]
    numbers = _groups(spec, text, cases)
    if not spec.frame.axis:
        return numbers
    numbers = folds.in_order_of_appearance(numbers)
    if len(back := np.flatnonzero(np.diff(numbers) < 0)):
        period = spec.frame.table.describe([cases.first_rows[back[0] + 1]])
        raise SeeError(
            f"Over time, a fold is forecast from earlier periods, but {text} returns to an earlier fold in {period}.",
            "Give each fold one unbroken span, or use $CV.",
        )
    return numbers


def _groups(spec: Spec, text: str, cases: Cases) -> Ints:
    by_row, member = sample.groups(spec, text, cases.used), cases.member[cases.used]
    by_case = np.empty(cases.size, np.intp)
    by_case[member] = by_row
    if (split := by_case[member] != by_row).any():
        rows = np.flatnonzero(cases.member == member[split][0])
        raise SeeError(f"{text} differs within one choice, in {spec.frame.table.describe(rows)}.")
    return by_case
