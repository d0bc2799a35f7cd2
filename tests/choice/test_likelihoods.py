"""Derivatives against finite differences, recovery of known parameters, scaling and covariances."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from see_addin.numerics.choice.binary import Binary
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.halton import normal_draws
from see_addin.numerics.choice.links import LOGIT, PROBIT
from see_addin.numerics.choice.mixed import Mixed
from see_addin.numerics.choice.multinomial import Multinomial, constants_loglik
from see_addin.numerics.choice.nested import Nested
from see_addin.numerics.choice.ordered import Ordered
from see_addin.numerics.regression import Errors
from tests.choice.datasets import choose, jacobian, random_design

TRUE = np.array([1.0, -0.7, 0.3, -0.4, 0.2, 0.5, -0.3, 0.1])
KINDS = ["logit", "probit", "share", "ologit", "oprobit", "mnl", "mnl shares", "nested", "mixed", "panel"]


def small_model(kind, cases=150, repeat=False):
    """With frequency weights, or with each case repeated that often."""
    rng = np.random.default_rng(3)
    person = np.sort(rng.integers(40, size=cases))
    person = np.unique(person, return_inverse=True)[1]
    counts = (1 + person % 3).astype(float)
    rows = np.repeat(np.arange(cases), counts.astype(int)) if repeat else np.arange(cases)
    weights = None if repeat else counts
    x, noise = rng.normal(size=(3, cases)), rng.logistic(size=cases)
    design = random_design(rng, cases)
    chosen = choose(rng, design.utilities(TRUE), design.available)
    shares = rng.random(chosen.shape) * design.available * (chosen + (rng.random(chosen.shape) < 0.7))
    latent, x, design, chosen = (x[0] + noise)[rows], x[:, rows], design.on(rows), chosen[:, rows]
    link = PROBIT if "probit" in kind else LOGIT
    if kind in ("logit", "probit"):
        return Binary.of(x, (latent > 0) * 1.0, link, weights=weights)
    if kind == "share":
        return Binary.of(x, np.clip(0.5 + latent / 4, 0, 1), PROBIT, weights=weights)
    if kind in ("ologit", "oprobit"):
        return Ordered.of(x, np.digitize(latent, [-1, 0, 1.5]), link, weights)
    if kind.startswith("mnl"):
        return Multinomial.of(design, chosen if kind == "mnl" else (shares / shares.sum(axis=0))[:, rows], weights)
    if kind == "nested":
        return Nested.of(design, chosen, [[0, 3], [2, 1]], weights)
    return Mixed.of(design, chosen, [1, 0, 6], 20, person if kind == "panel" else None, weights)


@pytest.mark.parametrize("kind", KINDS)
def test_derivatives_match_finite_differences(kind):
    model = small_model(kind)
    theta = np.linspace(-0.6, 0.8, len(model.transform))
    point = model.evaluate(theta)
    assert_allclose(point.gradient, jacobian(lambda at: model.evaluate(at).loglik, theta), rtol=1e-6, atol=1e-6)
    assert_allclose(-point.information, jacobian(lambda at: model.evaluate(at).gradient, theta), rtol=1e-6, atol=1e-6)
    assert_allclose(model.scores(theta) @ model.weights, point.gradient, atol=1e-9)


@pytest.mark.parametrize("errors", [Errors(), Errors(robust=True)])
@pytest.mark.parametrize("kind", KINDS[:8])
def test_a_weight_is_that_many_copies(kind, errors):
    weighted, copied = small_model(kind).fit(errors), small_model(kind, repeat=True).fit(errors)
    assert weighted.n == copied.n
    assert_allclose(weighted.coef, copied.coef, rtol=1e-6)
    assert_allclose(weighted.se, copied.se, rtol=1e-4)


def assert_recovered(estimate, true):
    assert (np.abs(estimate.coef - true) < 3.5 * estimate.se).all()
    assert estimate.se.max() < 0.1


@pytest.mark.parametrize("link", [LOGIT, PROBIT])
def test_binary_and_ordered_recover_known_parameters(link):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(2, 40_000)) + [[3], [0]]
    latent = [0.5, -1] @ x + (rng.logistic if link is LOGIT else rng.normal)(size=40_000)
    assert_recovered(Binary.of(x, (latent > 1) * 1.0, link).fit(Errors()), [-1, 0.5, -1])
    assert_recovered(Ordered.of(x, np.digitize(latent, [0, 1, 3]), link).fit(Errors()), [0.5, -1, 0, 1, 3])


def test_multinomial_recovers_known_parameters():
    rng = np.random.default_rng(2)
    design = random_design(rng, 40_000)
    assert_recovered(Multinomial.of(design, choose(rng, design.utilities(TRUE), design.available)).fit(Errors()), TRUE)


@pytest.mark.parametrize("scale", [0.05, 0.5, 1.4, -0.6])
def test_nested_recovers_known_parameters(scale):
    rng = np.random.default_rng(4)
    design = random_design(rng, 10_000, offered=1)
    utilities = design.utilities(TRUE)
    inner = choose(rng, utilities[2:] / scale, True)
    outer = choose(rng, np.vstack([utilities[:2], scale * np.logaddexp(*utilities[2:] / scale)]), True)
    chosen = np.vstack([outer[:2], outer[2] * inner])
    assert_recovered(Nested.of(design, chosen, [[2, 3]]).fit(Errors()), [*TRUE, scale])


def test_mixed_recovers_known_parameters_from_an_unbalanced_panel():
    rng = np.random.default_rng(5)
    person = rng.permutation(np.repeat(np.arange(900), rng.integers(4, 12, size=900)))
    design = random_design(rng, len(person))
    utilities = design.utilities(TRUE) + 0.8 * rng.normal(size=900)[person] * design.attributes[0]
    utilities[0] += 0.6 * rng.normal(size=900)[person] * design.traits[1]
    estimate = Mixed.of(design, choose(rng, utilities, design.available), [0, 5], 150, person).fit(Errors())
    assert_recovered(estimate, [*TRUE, 0.8, 0.6])


def test_halton_draws_are_radical_inverses():
    # 100 and 101 are 1100100 and 1100101 in base 2, and 10201 and 10202 in base 3.
    assert_allclose(PROBIT.cdf(normal_draws(2, 2)), [[19 / 128, 83 / 128], [100 / 243, 181 / 243]])


def test_units_and_levels_of_terms_do_not_matter():
    rng = np.random.default_rng(6)
    design = random_design(rng, 500)
    chosen = choose(rng, design.utilities(TRUE), design.available)
    plain = Multinomial.of(design, chosen).fit(Errors())
    attributes = design.attributes * np.array([1e9, 1e-9])[:, None, None] + np.array([1e14, 0])[:, None, None]
    unscaled = replace(design, attributes=attributes, traits=design.traits * [[1], [1e10]] + [[0], [1e16]])
    found = Multinomial.of(unscaled, chosen).fit(Errors())
    slopes, units = [0, 1, 5, 6, 7], np.array([1e9, 1e-9, 1e10, 1e10, 1e10])
    assert found.loglik == pytest.approx(plain.loglik, rel=1e-9)
    assert_allclose(found.coef[slopes] * units, plain.coef[slopes], rtol=1e-6)
    assert_allclose(found.se[slopes] * units, plain.se[slopes], rtol=1e-6)


def test_a_year_and_its_square_and_an_outlier_are_fitted():
    rng = np.random.default_rng(7)
    year, x = rng.integers(2000, 2020, size=400) * 1.0, rng.normal(size=400)
    y = (x + (year - 2010) / 5 + rng.logistic(size=400) > 0) * 1.0
    x[y.argmax()] = 1e6
    expected = sm.Logit(y, sm.add_constant(np.c_[year - 2010, (year - 2010) ** 2, np.minimum(x, 40)])).fit(disp=0)
    found = Binary.of(np.array([year, year**2, x]), y).fit(Errors())
    assert_allclose(found.coef[2:], expected.params[2:], rtol=1e-6)
    assert_allclose(found.se[2:], expected.bse[2:], rtol=1e-4)


@pytest.mark.parametrize("size", [1, 30])
def test_a_fixed_coefficient_is_an_offset(size):
    rng = np.random.default_rng(8)
    x = rng.normal(size=(2, 2000)) * size + 5 * size
    y = (x[0] - x[1] + rng.logistic(size=2000) > 0) * 1.0
    model = sm.Logit(y, sm.add_constant(x[0]), offset=-x[1])
    with np.errstate(all="ignore"):
        expected = model.fit(start_params=[0, 1], disp=0)
    found = Binary.of(x, y, fixed={2: -1.0}).fit(Errors())
    assert_allclose(found.coef, [*expected.params, -1], rtol=1e-6)
    assert_allclose(found.se, [*expected.bse, np.nan], rtol=1e-4)


def test_sandwiches_match_statsmodels_with_statas_factor():
    rng = np.random.default_rng(9)
    x, y, clusters = rng.normal(size=(2, 120)), rng.random(120), rng.integers(15, size=120)
    peer, ours = sm.GLM(y, sm.add_constant(x.T), sm.families.Binomial()), Binary.of(x, y)
    for errors, kind, settings, count in [
        (Errors(robust=True), "HC0", {}, 120),
        (Errors(clusters=clusters), "cluster", {"groups": clusters, "use_correction": False}, 15),
        (Errors(robust=True, periods=np.arange(120)), "HAC", {"maxlags": 4, "use_correction": False}, 120),
    ]:
        expected = peer.fit(cov_type=kind, cov_kwds=settings).bse * np.sqrt(count / (count - 1))
        assert_allclose(ours.fit(errors).se, expected, rtol=1e-5)


def test_constants_alone_respect_choice_sets():
    # Two separate markets: 3 to 1 between the first two alternatives, 1 to 1 between the last two.
    available = np.array([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]], dtype=bool)
    expected = 3 * np.log(3 / 4) + np.log(1 / 4) + 2 * np.log(1 / 2)
    assert constants_loglik(available, np.eye(4), np.array([3.0, 1, 1, 1])) == pytest.approx(expected)


def test_nothing_but_fixed_coefficients_is_evaluated():
    design = Design(np.array([[[1.0], [0.0]]]), np.empty((0, 1)), np.ones((2, 1), dtype=bool))
    found = Multinomial.of(design, np.array([[1.0], [0.0]]), fixed={0: np.log(3)}).fit(Errors())
    assert found.loglik == pytest.approx(np.log(0.75))
