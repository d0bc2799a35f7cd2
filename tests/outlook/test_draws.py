"""Bands against closed forms. With 40,000 draws a band's width has a sampling error of about 0.5%."""

from statistics import NormalDist

import numpy as np
import pytest

from see_addin.engine.draws import correlation_root
from tests.outlook.models import HISTORY, YEARS, paths, run, with_shares
from tests.workbooks import messages, series_rows, solved

Z = NormalDist().inv_cdf(0.9)
DRAWS = {"draws": 40_000}


def spread(results, name):
    bands = results.bands[name].iloc[HISTORY:]
    return ((bands.p90 - bands.p10) / (2 * Z)).to_numpy()


def ols(x, y):
    design = np.column_stack([np.ones(len(x)), x])
    residuals = y - design[: len(y)] @ np.linalg.lstsq(design[: len(y)], y, rcond=None)[0]
    variance = residuals @ residuals / (len(y) - 2)
    return design, residuals, variance, variance * np.linalg.inv(design[: len(y)].T @ design[: len(y)])


@pytest.fixture
def data():
    random = np.random.default_rng(1)
    x, common = np.linspace(1, 10, len(YEARS)) ** 2, random.normal(0, 2, HISTORY)
    return {"X": x, "A": 5 + x[:HISTORY] + common, "B": 3 - x[:HISTORY] - common + random.normal(0, 1, HISTORY)}


@pytest.mark.parametrize("adjusted", [False, True])
def test_a_band_is_the_textbook_prediction_interval(tmp_path, data, adjusted):
    results = solved(tmp_path, series_rows(YEARS, data), [("A", "$CA" * adjusted, "X")], DRAWS)
    design, _, variance, covariance = ols(data["X"], data["A"])
    ahead = design[HISTORY:] - adjusted * design[HISTORY - 1]
    wanted = np.sqrt(variance + np.einsum("ij,jk,ik->i", ahead, covariance, ahead))
    np.testing.assert_allclose(spread(results, "A"), wanted, rtol=0.02)
    np.testing.assert_allclose(results.bands["A"].p50, results.simulation["A"], atol=0.03 * wanted.max())
    assert results.to_json()["bands"]["A"]["p10"][:HISTORY] == pytest.approx(data["A"])
    assert not spread(results, "X").any()


def test_residuals_are_correlated_and_pass_through_lags_and_loops(tmp_path, data):
    equations = [("A", "", "X"), ("B", "", "X"), ("S", "=", "A + B"), ("L", "=", "0.5 * M + S"), ("M", "=", "L + 1")]
    equations.append(("TWO", "=", "A + lag1.A"))
    results = solved(tmp_path, series_rows(YEARS, data), equations, DRAWS)
    (design, a, variance, of_a), (_, b, _, of_b) = ols(data["X"], data["A"]), ols(data["X"], data["B"])
    ahead = design[HISTORY:]
    wanted = np.sqrt((a + b) @ (a + b) / (HISTORY - 2) + np.einsum("ij,jk,ik->i", ahead, of_a + of_b, ahead))
    np.testing.assert_allclose(spread(results, "S"), wanted, rtol=0.02)
    np.testing.assert_allclose(spread(results, "L"), 2 * spread(results, "S"), rtol=1e-5)
    pairs = ahead[1:] + ahead[:-1]
    wanted = np.sqrt(2 * variance + np.einsum("ij,jk,ik->i", pairs, of_a, pairs))
    np.testing.assert_allclose(spread(results, "TWO")[1:], wanted, rtol=0.02)


def test_unequal_samples_are_correlated_as_in_their_overlap():
    residuals = np.random.default_rng(2).normal(size=(2, 40))
    residuals[1] += residuals[0]
    residuals[1, :28] = np.nan
    a, b = residuals[:, 28:]
    root, rho = correlation_root(residuals), a @ b / np.sqrt((a @ a) * (b @ b))
    np.testing.assert_allclose(root @ root.T, [[1, rho], [rho, 1]])


@pytest.mark.parametrize("equations", [60, 1200])
def test_more_equations_than_periods_keep_their_own_variances(equations):
    random = np.random.default_rng(2)
    residuals = random.normal(size=(equations, 15))
    np.testing.assert_allclose(
        (root := correlation_root(residuals - residuals.mean(axis=1, keepdims=True))) @ root.T,
        np.corrcoef(residuals),
        atol=1e-9,
    )
    residuals[np.arange(15) < random.integers(0, 8, (equations, 1))] = np.nan
    np.testing.assert_allclose((correlation_root(residuals) ** 2).sum(axis=1), 1)


def test_an_accumulating_shock_has_the_spread_that_its_row_states(tmp_path):
    results = run(tmp_path, equations={"ELEC": ("ELEC", "$AUTO", "GDP")}, settings=DRAWS)
    (noise,) = results.analysis.estimation.equations[1].fit.noise
    bands = np.log(results.bands["ELEC"].iloc[HISTORY:])
    np.testing.assert_allclose((bands.p90 - bands.p10) / (2 * Z), noise.spread[: len(bands)], rtol=0.02)


def test_the_seed_repeats_the_draws_and_they_change_nothing_else(tmp_path):
    runs = [run(tmp_path, settings={"draws": "1,000", "seed": seed}, **with_shares()) for seed in (1, 1, 2)]
    first, again, other = (results.to_json()["bands"] for results in runs)
    assert first == again and first["CO2"] != other["CO2"]
    assert 0 < first["SUN"]["p10"][-1] < paths(runs[0])["SUN"][-1] < first["SUN"]["p90"][-1] < 1
    assert runs[0].simulation.equals(run(tmp_path, **with_shares()).simulation)


def test_failed_draws_are_counted_and_left_out(tmp_path, data):
    equations = [("A", "", "X"), ("R", "=", "IF(dum.2030, SQRT(A - LIMIT), 0)")]
    design, _, variance, covariance = ols(data["X"], data["A"])
    centre = paths(solved(tmp_path, series_rows(YEARS, data), equations[:1]))["A"][-1]
    limit = centre - np.sqrt(variance + design[-1] @ covariance @ design[-1])
    results = solved(tmp_path, series_rows(YEARS, data | {"LIMIT": [limit] * len(YEARS)}), equations, DRAWS)
    failed = results.to_json()["draws"]["failed"]
    assert failed / 40_000 == pytest.approx(NormalDist().cdf(-1), abs=0.006)
    (warning,) = messages(results, "warning")
    assert f"{failed:,} of 40,000 draws failed" in warning and "R in 2030" in warning
    assert results.bands["A"].p10.iloc[-1] > limit
