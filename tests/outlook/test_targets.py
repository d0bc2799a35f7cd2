import numpy as np
import pytest

from tests.outlook.models import YEARS, assert_same, at, paths, run, with_shares
from tests.workbooks import messages


def phased(factor, first, last):
    return np.interp(YEARS, [first - 1, last], [1, factor])


def test_a_target_finds_the_factor_that_arithmetic_gives(tmp_path):
    changes = [["P", "ELEC", "multiply", 2022, None, 0.9], ["T", "CO2", "target", 2022, 2027, 25, "COALSHARE", "P"]]
    results = run(tmp_path, changes)
    factor = (25 - 5) / (paths(results, "P")["GEN"][at(2027)] * 0.9 * 0.5)
    np.testing.assert_allclose(paths(results, "T")["COALSHARE"], 0.5 * phased(factor, 2022, 2027), rtol=1e-10)
    assert results.targets.loc[0, ["scenario", "met"]].tolist() == ["T", True]
    assert not results.problems


def test_a_ratio_is_to_the_based_on_run_and_equals_an_edited_copy(tmp_path):
    changes = [["T", "ELEC", "target ratio", 2021, 2028, 0.8, "PRICE"], ["T", "GDP", "grow", None, None, 0.04]]
    results = run(tmp_path, changes)
    base, found = paths(results), paths(results, "T")
    assert found["ELEC"][at(2028)] == pytest.approx(0.8 * base["ELEC"][at(2028)], rel=1e-10)
    price = base["PRICE"] * phased(results.targets.factor[0], 2021, 2028)
    assert_same(found, paths(run(tmp_path, data={"PRICE": list(price)}, equations={"GDP": ("GDP", "$TG(4%)")})))


@pytest.mark.parametrize(("value", "share"), [(1, 0), (1e5, 1)])
def test_out_of_reach_says_so_and_gives_the_nearest(tmp_path, value, share):
    results = run(tmp_path, [["T", "CO2", "target", 2022, 2030, value, "COALSHARE"]])
    nearest = paths(results)["GEN"][-1] * share * 0.9 + 5
    assert paths(results, "T")["CO2"][-1] == pytest.approx(nearest, rel=1e-8)
    (warning,) = messages(results, "warning")
    assert warning.startswith("scenarios!F2") and "out of reach" in warning and f"is {nearest:.6g}," in warning
    assert not results.targets.met[0]


def test_whole_units_are_met_or_neared(tmp_path):
    changes = [[name, "UNITS", "target", 2022, 2030, n, "GDP"] for name, n in (("Whole", 20), ("Between", 20.4))]
    results = run(tmp_path, changes, equations={"UNITS": ("UNITS", "=", "CEILING(GEN / 10, 1)")})
    assert results.targets.reached.tolist() == [20, 20]
    assert results.targets.met.tolist() == [True, False]


def test_two_targets_whose_levers_move_both(tmp_path):
    equations = {"A": ("A", "=", "PRICE + 19 * COALSHARE"), "B": ("B", "=", "1.1 * PRICE + 20 * COALSHARE")}
    changes = [["T", "A", "target", 2022, 2030, 12 + 19 * 0.3, "PRICE"]]
    changes += [["T", "B", "target", 2022, 2030, 13.2 + 20 * 0.3, "COALSHARE"]]
    found = paths(run(tmp_path, changes, equations=equations), "T")
    assert (found["PRICE"][-1], found["COALSHARE"][-1]) == pytest.approx((12, 0.3), rel=1e-7)


def test_successive_targets_on_one_lever(tmp_path):
    changes = [["T", "CO2", "target", *row, "COALSHARE"] for row in ((2026, 2030, 12), (2021, 2025, 25))]
    assert paths(run(tmp_path, changes), "T")["CO2"][[at(2025), at(2030)]] == pytest.approx([25, 12], rel=1e-9)


def test_a_share_as_lever_leaves_less_for_the_others_and_stops_at_the_whole(tmp_path):
    changes = [
        ["Half", "CO2", "target ratio", 2022, 2030, 0.5, "SUN"],
        ["None", "CO2", "target", 2022, 2030, -1, "SUN"],
    ]
    results = run(tmp_path, changes, **with_shares())
    assert 1 - paths(results, "Half")["SUN"][-1] == pytest.approx((1 - paths(results)["SUN"][-1]) / 2, rel=1e-9)
    assert paths(results, "None")["SUN"].max() == pytest.approx(1, rel=1e-7)
    assert results.targets.met.tolist() == [True, False]


def test_a_target_that_takes_a_tiny_factor_is_met(tmp_path):
    results = run(tmp_path, [["T", "ELEC", "target ratio", 2022, 2030, 75, "PRICE"]])
    assert paths(results, "T")["ELEC"][-1] == pytest.approx(75 * paths(results)["ELEC"][-1], rel=1e-9)
    assert results.targets.met[0]
