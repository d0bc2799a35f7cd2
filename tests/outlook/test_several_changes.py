"""Changes that meet each other, or meet typed values, against arithmetic."""

import numpy as np
import pytest

from tests.outlook.models import HISTORY, YEARS, at, paths, run, series
from tests.workbooks import messages


@pytest.mark.parametrize("name", ["GDP", "PRICE", "LOSS", "ELEC"])
def test_grow_after_reach_goes_on_at_the_base_runs_growth(tmp_path, name):
    results = run(tmp_path, [["S", name, "reach", 2020, 2022, 0.2], ["S", name, "grow", 2023, 2025, 0.1]])
    base = paths(results)[name][at(2025) :]
    np.testing.assert_allclose(paths(results, "S")[name][at(2025) :], 0.2 * 1.1**3 * base / base[0], rtol=1e-12)


@pytest.mark.parametrize("name", ["GDP", "ELEC"])
def test_an_earlier_rate_resumes_after_a_recession(tmp_path, name):
    results = run(tmp_path, [["S", name, "grow", 2020, 2028, 0.1], ["S", name, "grow", 2023, 2024, 0]])
    base, found = paths(results)[name], paths(results, "S")[name]
    rates = [1.1] * 3 + [1] * 2 + [1.1] * 4 + list(base[-2:] / base[-3:-1])
    np.testing.assert_allclose(found[HISTORY:], base[HISTORY - 1] * np.cumprod(rates), rtol=1e-12)


@pytest.mark.parametrize("order", [1, -1])
def test_an_addition_stands_on_a_path_that_starts_with_it(tmp_path, order):
    rows = [["S", "PRICE", "add", 2022, None, 5], ["S", "PRICE", "grow", 2022, None, 0.1]]
    wanted = series()["PRICE"][at(2021)] * 1.1 ** np.arange(1, 10) + 5
    np.testing.assert_allclose(paths(run(tmp_path, rows[::order]), "S")["PRICE"][at(2022) :], wanted, rtol=1e-12)


@pytest.mark.parametrize(
    ("change", "wanted"), [(["multiply", 2025, None, 1.5], 15), (["grow", 2025, 2025, 0.2], 12)], ids=["x", "grow"]
)
def test_a_lagged_driver_needs_no_last_value(tmp_path, change, wanted):
    model = {"data": {"OIL": [10] * (len(YEARS) - 1)}, "equations": {"COST": ("COST", "=", "lag1.OIL")}}
    found = paths(run(tmp_path, [["S", "OIL", *change]], **model), "S")
    assert found["COST"][at(2025) :] == pytest.approx([10] + [wanted] * 5)


def test_an_identity_follows_though_its_result_is_typed_to_the_horizon(tmp_path):
    taxed = [1.2 * price for price in series()["PRICE"]]
    changes, row = [["S", "PRICE", "set", 2025, None, 20]], {"TAXED": ("TAXED", "=", "1.2 * PRICE")}
    results = run(tmp_path, changes, data={"TAXED": taxed}, equations=row)
    assert paths(results, "S")["TAXED"] == pytest.approx(taxed[: at(2025)] + [24] * 6)
    assert not results.problems

    results = run(tmp_path, changes, data={"TAXED": [*taxed[:-1], 13]}, equations=row)
    assert paths(results, "S")["TAXED"][-2:] == pytest.approx([24, 13])
    assert any("from following its inputs: TAXED in 2030" in text for text in messages(results, "warning"))
