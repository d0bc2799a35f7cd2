"""Marginal effects and descriptions for binary and ordered models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.index_effects import IndexModel
from see_addin.numerics.choice.inference import Effects
from see_addin.options.choice import reports
from see_addin.options.choice.outcomes import Outcome
from see_addin.options.design import Design, Term
from see_addin.options.results import Report


@dataclass
class IndexReports:
    """``x`` (the terms but the constant) and ``weights`` are the sample's."""

    design: Design
    outcome: Outcome
    model: IndexModel
    x: Floats
    weights: Floats

    @property
    def _terms(self) -> list[Term]:
        return self.design.terms[self.design.has_constant :]

    @cached_property
    def _effects(self) -> dict[str, tuple[list[str], Effects, Effects]]:
        """Derivatives and changes: their terms, the effects at the means, and the average ones."""
        names, model = [term.name for term in self._terms], self.model
        dummies = reports.dummy_groups([term.entry for term in self._terms], [*map(reports.is_dummy, self.x)])
        means, sample = ((self.x @ self.weights / self.weights.sum())[:, None], np.ones(1)), (self.x, self.weights)
        return {
            "": (names, model.derivatives(*means), model.derivatives(*sample)),
            "change_": ([names[at] for at in dummies], model.changes(*means, dummies), model.changes(*sample, dummies)),
        }

    def effects_json(self) -> dict[str, Any]:
        """By term, and with more than two levels by level."""
        labels = self.outcome.labels.names
        return {
            f"{kind}{place}{part}": {
                name: row[1] if len(labels) == 2 else dict(zip(labels, row)) for name, row in zip(names, array.tolist())
            }
            for kind, (names, *both) in self._effects.items()
            for place, effects in zip(("at_means", "average"), both)
            for part, array in zip(("", "_se"), effects)
        }

    def tables(self) -> list[Report]:
        labels, y = self.outcome.labels.names, self.design.y
        shown = slice(len(labels) == 2, None)
        moved = "the share" if self.outcome.is_share else f"P({y.name}={labels[1]})"
        moved = moved if len(labels) == 2 else "each level's probability"
        texts = {
            "": ("Marginal effects", f"The derivative of {moved} by the term."),
            "change_": ("Effects of dummies", f"The change in {moved} from 0 to 1, or from a category's base level."),
        }
        tables = []
        for kind, (names, *both) in self._effects.items():
            rows = names if len(labels) == 2 else [f"{name} → {label}" for name in names for label in labels]
            at_means, average = (Effects(values[:, shown], errors[:, shown]) for values, errors in both)
            tables += reports.effects_report(texts[kind][0], rows, at_means, average, texts[kind][1])
        names = [y.name, *(term.name for term in self._terms)]
        values = np.vstack([y.values[self.design.used], self.x])
        tables += reports.descriptive_report({name: (row, self.weights) for name, row in zip(names, values)})
        return tables + reports.correlations_report(names, values, self.weights)
