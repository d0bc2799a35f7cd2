"""A likelihood without a maximum raises, and says where the fault lies."""

from dataclasses import replace

import numpy as np
import pytest

from see_addin.numerics.choice.binary import Binary
from see_addin.numerics.choice.design import Design
from see_addin.numerics.choice.failures import NotConverged, NotIdentified, Separated, SplitPanel, TooFewClusters
from see_addin.numerics.choice.links import LOGIT, PROBIT
from see_addin.numerics.choice.mixed import Mixed
from see_addin.numerics.choice.multinomial import Multinomial
from see_addin.numerics.choice.nested import Nested
from see_addin.numerics.choice.ordered import Ordered
from see_addin.numerics.regression import Errors
from tests.choice.datasets import choose, random_design


def failure(kind, model, errors=None):
    with pytest.raises(kind) as caught:
        model.fit(errors or Errors())
    return caught.value


def noisy(cases):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3, cases))
    return x, (x[0] + rng.logistic(size=cases) > 0) * 1.0


@pytest.mark.parametrize("link", [LOGIT, PROBIT])
@pytest.mark.parametrize("cases", [40, 50_000])
def test_separation_names_the_term_and_the_cases(link, cases):
    x, y = noisy(cases)
    assert set(failure(Separated, Binary.of(x, (x[1] > 0.3) * 1.0, link)).parameters) == {0, 2}
    rare = np.flatnonzero(y)[:2]
    x[2] = np.isin(np.arange(cases), rare) * 1e9
    found = failure(Separated, Binary.of(x, y, link))
    assert (found.parameters, found.cases) == ([3], list(rare))


def test_separation_by_two_terms_together():
    x, _ = noisy(300)
    assert set(failure(Separated, Binary.of(x, (x[0] > x[2]) * 1.0)).parameters) - {0} == {1, 3}


def test_one_overlapping_pair_is_enough_for_a_fit():
    x = np.arange(200.0)
    y = (x >= 100) * 1.0
    y[[99, 100]] = 1, 0
    coef = Binary.of(x[None], y).fit(Errors()).coef
    assert -coef[0] / coef[1] == pytest.approx(99.5)


def test_ordered_separation():
    x, y = noisy(200)
    levels = (y + (x[1] > 1) * (2 - y)).astype(int)
    x[2] = (levels == 2) & (x[0] > 0)
    assert 2 in failure(Separated, Ordered.of(x[[0, 0, 2]] ** [[1], [2], [1]], levels)).parameters


def test_collinear_terms_are_named():
    x, y = noisy(100)
    assert failure(NotIdentified, Binary.of(np.vstack([x, 1e9 * x[0] - x[2] * 1e8]), y)).parameters == [1, 3, 4]
    assert failure(NotIdentified, Binary.of(np.vstack([x, x[0] > 0, x[0] <= 0]), y)).parameters == [0, 4, 5]
    assert failure(NotIdentified, Binary.of(np.vstack([x, np.full(100, 0.1)]), y)).parameters == [0, 4]


def test_multinomial_failures():
    rng = np.random.default_rng(1)
    design = random_design(rng, 300)
    never = replace(design, available=design.available | (np.arange(4) == 0)[:, None])
    chosen = choose(rng, np.zeros((4, 300)), never.without(3).available)
    assert failure(Separated, Multinomial.of(never, chosen)).parameters == [4]
    chosen = choose(rng, np.zeros((4, 300)), design.available)
    same = replace(design, attributes=np.array([design.attributes[0], design.values(3)]))
    assert failure(NotIdentified, Multinomial.of(same, chosen)).parameters == [1]
    assert failure(NotIdentified, Nested.of(design, chosen, [[0, 1, 2, 3]])).parameters[-1] == 8
    person = np.arange(300) // 3
    split = failure(SplitPanel, Mixed.of(design, chosen, [0], 10, person), Errors(clusters=np.arange(300) // 10))
    assert split.cases == [9, 10, 11]
    failure(TooFewClusters, Multinomial.of(design, chosen), Errors(clusters=np.zeros(300, dtype=int)))


def test_a_lambda_that_runs_to_zero_is_no_result():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(3, 500))
    outer = choose(rng, np.array([x[0], x[1:].max(axis=0)]), True)
    chosen = np.vstack([outer[0], outer[1] * (x[1:] == x[1:].max(axis=0))])
    design = Design(x[None], np.empty((0, 500)), np.ones((3, 500), dtype=bool))
    assert failure(NotConverged, Nested.of(design, chosen, [[1, 2]])).parameters == [1]
