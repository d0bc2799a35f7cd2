"""Effects and elasticities against finite differences of the probabilities, and the tests against their formulas."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from see_addin.numerics.choice import effects
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.iia import hausman_mcfadden
from see_addin.numerics.choice.index_effects import IndexModel
from see_addin.numerics.choice.inference import ChiSquare, delta_errors, willingness_to_pay
from see_addin.numerics.choice.likelihood import Estimate
from see_addin.numerics.choice.links import LOGIT, PROBIT
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.prediction import Structure, probabilities
from see_addin.numerics.regression import Errors
from tests.choice.datasets import choose, jacobian, load, random_design

STRUCTURES = [Structure(), Structure(nests=[[0, 2], [3, 1]]), Structure(random=[0, 6], draws=2000)]


def invented(coef):
    root = np.random.default_rng(0).normal(size=(len(coef), len(coef))) / 30
    return Estimate(coef, root @ root.T, np.ones(len(coef), dtype=bool), 0.0, 1.0)


@pytest.mark.parametrize("link", [LOGIT, PROBIT])
def test_ordered_effects(link):
    rng = np.random.default_rng(1)
    level, weights = rng.integers(3, size=50), rng.random(50)
    x, estimate = np.array([rng.normal(size=50), level == 1, level == 2]), invented(np.array([0.6, -1, 0.4, -1, 0, 2]))

    def mean(coef, x):
        return IndexModel.ordered(link, replace(estimate, coef=coef), 3).probabilities(x) @ weights / weights.sum()

    def slopes(coef):
        return jacobian(lambda move: mean(coef, x + move[:, None]), np.zeros(3), 1e-4).T

    def change(coef):
        return [mean(coef, x * [[1], [0], [0]] + [[0], [0], [1]]) - mean(coef, x * [[1], [0], [0]])]

    model = IndexModel.ordered(link, estimate, 3)
    for found, function in [(model.derivatives(x, weights), slopes), (model.changes(x, weights, {2: [1, 2]}), change)]:
        assert_allclose(found.values, function(estimate.coef), atol=1e-8)
        errors = delta_errors(jacobian(function, estimate.coef, 1e-3), estimate.covariance)
        assert_allclose(found.errors, errors, rtol=1e-4)


def moved(design, term, alternative, change):
    attributes, traits = design.attributes.copy(), design.traits.copy()
    values = attributes[term, alternative] if term < 2 else traits[term - 2]
    values[:] = change(values)
    return replace(design, attributes=attributes, traits=traits)


@pytest.mark.parametrize("structure", STRUCTURES, ids=["plain", "nested", "mixed"])
@pytest.mark.parametrize(("term", "changed"), [(0, 2), (1, 1), (3, 0)])
def test_effects_and_elasticities_of_alternatives(structure, term, changed):
    rng = np.random.default_rng(2)
    design, weights = random_design(rng, 25), rng.random(25)
    estimate = invented(
        np.array([0.8, -0.5, 0.3, -0.4, 0.2, 0.5, -0.3, 0.1, 0.6, 0.4][: 8 + 2 * (structure != Structure())])
    )

    def gap(coef, high, low):
        shares = [probabilities(moved(design, term, changed, change), structure, coef) for change in (high, low)]
        return shares[0] - shares[1]

    def slope(coef):
        return gap(coef, lambda x: x + 1e-4, lambda x: x - 1e-4) @ weights / weights.sum() / 2e-4

    def change(coef):
        return gap(coef, lambda x: 1, lambda x: 0) @ weights / weights.sum()

    derivatives, changes = effects.marginal_effects(design, structure, estimate, weights, {term: [term]})
    for found, row, function in [(derivatives, term, slope), (changes, 0, change)]:
        assert_allclose(found.values[row, changed], function(estimate.coef), atol=1e-3 if structure.random else 1e-8)
        errors = delta_errors(jacobian(function, estimate.coef, 1e-3), estimate.covariance)
        assert_allclose(found.errors[row, changed], errors, rtol=0.03 if structure.random else 1e-4)

    shares = probabilities(design, structure, estimate.coef)
    rise = gap(estimate.coef, lambda x: x * (1 + 1e-5), lambda x: x * (1 - 1e-5)) / 2e-5
    both = design.available * (design.available[changed] if term < 2 else 1) * weights
    plain, weighted = effects.elasticities(design, structure, estimate.coef, weights)
    each = rise / np.where(design.available, shares, 1)
    assert_allclose(plain[term, changed], (each * both).sum(axis=1) / both.sum(axis=1), atol=1e-7)
    assert_allclose(weighted[term, changed], rise @ weights / (shares @ weights), atol=1e-7)


def test_red_bus_and_blue_bus():
    design = Design(np.zeros((1, 3, 1)), np.empty((0, 1)), np.ones((3, 1), dtype=bool))
    nested, coef = Structure(nests=[[1, 2]]), np.array([1, 1e-9])
    assert_allclose(probabilities(design, Structure(), coef[:1])[:, 0], 1 / 3)
    assert_allclose(probabilities(design, nested, coef)[:, 0], [0.5, 0.25, 0.25])
    assert_allclose(effects.shares_without(design, nested, coef, np.ones(1)), (1 - np.eye(3)) / 2)


def test_hausman_mcfadden_on_travel_mode():
    # Two fits by statsmodels' ConditionalLogit, with and without air, give 33.33668 on 4 degrees of freedom.
    frame, _ = load("travelmode")
    gc, ttme, hinc, chosen = (frame[name].to_numpy(float).reshape(-1, 4).T for name in ("gc", "ttme", "hinc", "choice"))
    attributes = np.array([gc, ttme, hinc * [[1], [0], [0], [0]]])
    found = []
    for base in (3, 0):
        model = Multinomial.of(Design(attributes, np.ones((1, 210)), np.ones((4, 210), dtype=bool), base, True), chosen)
        found.append(hausman_mcfadden(model, model.fit(Errors()).coef))
        assert found[-1][0] == (pytest.approx(33.33668, abs=1e-3), 4)
    assert_allclose(found[0], found[1], rtol=1e-3)


def test_hausman_mcfadden_seldom_rejects_a_true_logit():
    rng = np.random.default_rng(3)
    tests = []
    for _ in range(25):
        design = random_design(rng, 1500, traits=0)
        model = Multinomial.of(design, choose(rng, design.attributes[0], design.available))
        tests += hausman_mcfadden(model, model.fit(Errors()).coef)
    assert np.mean([test.p < 0.05 for test in tests]) < 0.13


@pytest.mark.parametrize("df", [1, 2, 5, 30, 301])
def test_chi_square_tail(df):
    for statistic in (0.01, df, 4 * df):
        assert ChiSquare(statistic, df).p == pytest.approx(stats.chi2.sf(statistic, df), rel=1e-9)


def test_willingness_to_pay():
    estimate = invented(np.array([-2.0, 1.0, -3.0]))
    found = willingness_to_pay(estimate, [1, 2], 0)
    assert_allclose(found.values, [0.5, -1.5])
    expected = delta_errors(jacobian(lambda coef: -coef[1:] / coef[0], estimate.coef), estimate.covariance)
    assert_allclose(found.errors, expected)
