"""Effects, elasticities, substitution and tests for choices among several alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from see_addin.cells import Value
from see_addin.expressions.tree import Number, is_call, variables
from see_addin.numerics.choice import effects
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.choice.iia import hausman_mcfadden
from see_addin.numerics.choice.inference import Effects
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.prediction import Structure
from see_addin.options.choice import reports
from see_addin.options.choice.choices import Choices
from see_addin.options.choice.fitting import Fitted
from see_addin.options.results import Report

#: The test of IIA refits the model once for each alternative.
MOST_IIA_TESTS = 12


@dataclass
class SeveralReports:
    choices: Choices
    fitted: Fitted
    structure: Structure

    @property
    def _names(self) -> list[str]:
        return self.choices.shape.names

    @cached_property
    def _terms(self) -> list[int]:
        """The typed terms in their order, or none if there are too many alternatives to tabulate."""
        terms, entries = self.choices.terms, self.choices.spec.row.x
        typed = [at for entry in entries for at, term in enumerate(terms) if term.entry == entry]
        return typed if len(self._names) <= reports.MOST_OUTCOMES else []

    @property
    def _elastic(self) -> list[int]:
        """A trend or a period's dummy has no size to take a per cent of."""
        return [at for at in self._terms if any(map(variables, self.choices.terms[at].nodes))]

    def _is_attribute(self, term: int) -> bool:
        return term < len(self.choices.design.attributes)

    def _changed(self, term: int) -> list[int]:
        """The alternatives in whose utility an attribute stands; the one row of a trait."""
        nodes = self.choices.terms[term].nodes
        return (
            [at for at, node in enumerate(nodes) if not isinstance(node, Number)] if self._is_attribute(term) else [0]
        )

    def _label(self, term: int, changed: int) -> str:
        return self.choices.terms[term].name + f" of {self._names[changed]}" * self._is_attribute(term)

    @cached_property
    def _effects(self) -> dict[str, tuple[list[int], Effects, Effects]]:
        """Derivatives and changes: their terms, and the effects at the means and averaged, in those terms' order."""
        if not self._terms:
            return {}
        design, weights, terms = self.choices.sample, self.choices.weights, self.choices.terms
        is_dummy = [reports.is_dummy(design.values(at)) and bool(self._changed(at)) for at in range(len(terms))]
        groups = reports.dummy_groups([term.entry for term in terms], is_dummy)
        dummies = {at: groups[at] for at in self._terms if at in groups}
        at_means, average = (
            effects.marginal_effects(cases, self.structure, self.fitted.estimate, their_weights, dummies)
            for cases, their_weights in ((design.at_means(weights), np.ones(1)), (design, weights))
        )
        first, second = (Effects(*(array[self._terms] for array in found[0])) for found in (at_means, average))
        return {"": (self._terms, first, second), "change_": (list(dummies), at_means[1], average[1])}

    @cached_property
    def _elasticities(self) -> tuple[Floats, Floats]:
        choices = self.choices
        logs = [
            at
            for at in self._terms
            if all(is_call(node, "LN") or isinstance(node, Number) for node in choices.terms[at].nodes)
            and self._changed(at)
        ]
        found = effects.elasticities(choices.sample, self.structure, self.fitted.estimate.coef, choices.weights, logs)
        for at in logs:  # an alternative without the term has no such quantity to change
            for array in found if self._is_attribute(at) else ():
                array[at, [isinstance(node, Number) for node in choices.terms[at].nodes]] = 0
        return found

    def _by_alternative(self, term: int, matrix: Floats) -> dict[str, Any]:
        changed = self._names if self._is_attribute(term) else ["all"]
        return {name: dict(zip(self._names, row)) for name, row in zip(changed, matrix.tolist())}

    def effects_json(self) -> dict[str, Any]:
        """By term, changed alternative ("all" for a trait) and affected alternative."""
        return {
            f"{kind}{place}{part}": {
                self.choices.terms[term].name: self._by_alternative(term, matrix) for term, matrix in zip(terms, array)
            }
            for kind, (terms, *both) in self._effects.items()
            for place, found in zip(("at_means", "average"), both)
            for part, array in zip(("", "_se"), found)
        }

    def elasticities_json(self) -> dict[str, Any]:
        return {
            self.choices.terms[at].name: self._by_alternative(at, self._elasticities[0][at]) for at in self._elastic
        }

    def tables(self) -> list[Report]:
        return [
            *self._nests(),
            *self._elasticity_tables(),
            *self._removal(),
            *self._iia(),
            *self._effect_tables(),
            *self._described(),
        ]

    def _nests(self) -> list[Report]:
        estimate, rows = self.fitted.estimate, []
        for at, nest in zip(self.fitted.positions("lambda"), self.structure.nests):
            value = float(estimate.coef[at])
            test = reports.tested(value, float(estimate.se[at]), against=1)
            label = f"{self.fitted.parameters[at].name}: {', '.join(self._names[number] for number in nest)}"
            rows.append([label, *test, "yes" if 0 < value <= 1 else "NO"])
        headers = ["Nest", "λ", "Std error", "z against 1", "p-value", "Significance", "Within 0 to 1"]
        note = "λ = 1 is plain logit. The nearer to 0, the closer substitutes the nest's alternatives are."
        return [Report("Nests", headers, rows, ["0.0000", "0.0000", "0.00", "0.0000"], note)] if rows else []

    def _elasticity_tables(self) -> list[Report]:
        places = [(term, changed) for term in self._elastic for changed in self._changed(term)]
        if not places:
            return []
        note = "Per cent change in the column's probability for 1% more of the row's term; for LN(x), 1% more of x."
        return [
            Report(title, ["Changed ↓, affected →", *self._names], self._rows(array, places), ["0.0000"], note)
            for title, array in zip(
                ("Elasticities, mean over cases", "Elasticities, probability-weighted"), self._elasticities
            )
        ]

    def _rows(self, array: Floats, places: Sequence[tuple[int, int]]) -> list[list[Value]]:
        return [[self._label(*place), *array[place].tolist()] for place in places]

    def _effect_tables(self) -> list[Report]:
        texts = {
            "": (
                "Marginal effects, direct and cross",
                "The derivative of the probability right of the arrow by the term.",
            ),
            "change_": (
                "Effects of dummies",
                "The change in probability from 0 to 1, or from a category's base level.",
            ),
        }
        tables = []
        for kind, (terms, *both) in self._effects.items():
            places = [(row, changed) for row, term in enumerate(terms) for changed in self._changed(term)]
            names = [f"{self._label(terms[row], changed)} → {name}" for row, changed in places for name in self._names]
            at_means, average = (
                Effects(*(np.array([array[at] for at in places]) for array in found)) for found in both
            )
            tables += reports.effects_report(texts[kind][0], names, at_means, average, texts[kind][1])
        return tables

    def _removal(self) -> list[Report]:
        if not 2 < len(self._names) <= reports.MOST_OUTCOMES:
            note = f"Effects, elasticities and substitution are given for up to {reports.MOST_OUTCOMES} alternatives."
            return [Report("Effects", [""], [], note=note)] * (len(self._names) > 2)
        shares = effects.shares_without(
            self.choices.sample, self.structure, self.fitted.estimate.coef, self.choices.weights
        )
        np.fill_diagonal(shares, np.nan)
        rows = [[f"Without {name}", *row] for name, row in zip(self._names, shares.tolist())]
        return [Report("Predicted shares with one alternative removed", ["", *self._names], rows, ["0.0%"])]

    def _iia(self) -> list[Report]:
        choices, estimate = self.choices, self.fitted.estimate
        if self.structure != Structure() or self.fitted.shares or not 2 < len(self._names) <= MOST_IIA_TESTS:
            return []
        fixed = {int(at): float(estimate.coef[at]) for at in np.flatnonzero(~estimate.free)}
        tests = hausman_mcfadden(Multinomial.of(choices.sample, choices.chosen, choices.weights, fixed), estimate.coef)
        rows: list[list[Value | int]] = []
        for name, test in zip(self._names, tests):
            if test is None:
                rows.append([name, None, None, None, "cannot be tested"])
            elif test.statistic < 0:
                rows.append([name, test.statistic, test.df, None, "no evidence"])
            else:
                rows.append([name, test.statistic, test.df, test.p, "rejected" if test.p < 0.05 else "not rejected"])
        note = "Where IIA is rejected, try $NL or $MIXED. A negative χ² is no evidence against it."
        note += " The test uses Hessian errors, so it takes cases as independent." * self.fitted.sandwich
        headers = ["Removed", "χ²", "Degrees of freedom", "p-value", "IIA at 5%"]
        return [Report("Hausman-McFadden test of IIA", headers, rows, ["0.00", "0", "0.0000"], note)]

    def _described(self) -> list[Report]:
        design, weights, terms = self.choices.sample, self.choices.weights, self.choices.terms
        columns = {}
        for term in self._terms:
            for changed in self._changed(term):
                cases = design.available[changed] if self._is_attribute(term) else slice(None)
                columns[self._label(term, changed)] = design.values(term)[changed, cases], weights[cases]
        values = np.array([design.values(term)[design.available] for term in self._terms])
        each = np.broadcast_to(weights, design.available.shape)[design.available]
        names, note = [terms[term].name for term in self._terms], "Over every alternative on offer in every case."
        return reports.descriptive_report(columns) + reports.correlations_report(names, values, each, note)
