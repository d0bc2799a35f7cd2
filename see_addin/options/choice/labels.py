"""The outcomes that a column can take, and finding one by what the user typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from see_addin.cells import as_text, key_of
from see_addin.expressions.evaluate import Column, Mask, present
from see_addin.numerics.choice.arrays import Floats, Ints
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, did_you_mean, listing

MOST_LABELS = 500


def likeliest(probabilities: Floats) -> Ints:
    """Each case's most probable outcome, or -1."""
    return np.where(np.isnan(probabilities[0]), -1, probabilities.argmax(axis=0))


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if text[:1] + text[-1:] in ('""', "''", "[]") and len(text) > 1 else text


@dataclass(frozen=True)
class Labels:
    """``codes`` are what the data hold for the ``names``, which the data may hold instead."""

    names: Sequence[str]
    codes: Sequence[str]

    @classmethod
    def found(cls, values: Column, where: Mask, column: str) -> "Labels":
        """Numbers ascend; text comes in the order of its first appearance."""
        seen = values[where & present(values)]
        levels = list(dict.fromkeys(seen.tolist())) if values.dtype == object else np.unique(seen).tolist()
        if not 2 <= len(levels) <= MOST_LABELS:
            had = f"only the value {as_text(levels[0])}" if len(levels) == 1 else f"{len(levels):,} different values"
            raise SeeError(f"{column} has {had} in the sample; a choice takes 2 to {MOST_LABELS} outcomes.")
        names = [as_text(level) for level in levels]
        return cls(names, names)

    @classmethod
    def typed(cls, spec: Spec, option: str) -> "Labels":
        """From arguments that are labels, or code=label."""
        pairs = [
            (item, "", item) if unquoted(item) != item and item.count(item[-1]) <= 2 else item.partition("=")
            for item in spec.arguments[option]
        ]
        labels = cls([unquoted(name or code) for code, _, name in pairs], [unquoted(code) for code, _, _ in pairs])
        for texts in (labels.names, labels.codes):
            keys = [key_of(text) for text in texts]
            if repeated := [text for text, key in zip(texts, keys) if keys.count(key) > 1]:
                raise SeeError(f"${option} lists {repeated[-1]} twice.")
        return labels

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key_of(text): number for texts in (self.names, self.codes) for number, text in enumerate(texts)}

    def get(self, text: str) -> int | None:
        return self._numbers.get(key_of(text), self._numbers.get(key_of(unquoted(text))))

    def number(self, text: str, asker: str) -> int:
        if (number := self.get(text)) is None:
            remedy = did_you_mean(text, self.names) or f"They are {listing(self.names, 20)}."
            raise SeeError(f"{asker} names {text}, which is not one of the alternatives.", remedy)
        return number

    def numbers(self, spec: Spec, values: Column, needed: Mask, column: str, option: str) -> Ints:
        """Each row's outcome from 0, or -1. One that is not listed is an error where ``needed``."""
        have = present(values)
        cells, numbers = values[have], np.full(len(values), -1)
        levels = np.array(sorted(set(cells)), object) if values.dtype == object else np.unique(cells)
        found = np.array([self._numbers.get(key_of(as_text(level)), -1) for level in levels.tolist()], int)
        numbers[have] = found[levels.searchsorted(cells)]
        if len(stray := np.flatnonzero(needed & have & (numbers < 0))):
            unlisted = listing([*dict.fromkeys(map(as_text, values[stray].tolist()))])
            raise SeeError(
                f"{column} is {unlisted} in {spec.frame.table.describe(stray)}, which ${option} does not list.",
                "List it, correct the data, or leave those rows out with $WHERE.",
            )
        return numbers

    def predictions(self, name: str, probabilities: Floats, like: Column) -> dict[str, Column]:
        """The columns to add to a case table: each outcome's probability, and the likeliest."""
        columns: dict[str, Column] = {f"P({name}={label})": row for label, row in zip(self.names, probabilities)}
        return columns | {f"{name} predicted": self.column(likeliest(probabilities), like)}

    def column(self, numbers: Ints, like: Column) -> Column:
        """Outcomes as a column of the same kind as ``like``; -1 is blank."""
        if like.dtype != object:
            try:
                return np.array([*map(float, self.codes), np.nan])[numbers]
            except ValueError:
                pass  # an outcome that the data never hold has no number
        return np.array([*self.names, None], object)[numbers]
