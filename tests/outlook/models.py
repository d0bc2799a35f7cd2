"""A small seeded model with history to 2019 and a horizon of 2030, and ways to vary it."""

import numpy as np

from tests.workbooks import series_rows, solved

YEARS = list(range(1995, 2031))
HISTORY = 25
HEADER = ["Scenario", "Variable", "Change", "From", "To", "Value", "Lever", "Based on"]
EQUATIONS = {
    "GDP": ("GDP", "$TG(3%)"),
    "ELEC": ("ELEC", "$DL, $CA", "GDP", "PRICE", "lag1.ELEC"),
    "LOSS": ("LOSS", "$IP"),
    "GEN": ("GEN", "=", "ELEC / (1 - LOSS)"),
    "CO2": ("CO2", "=", "GEN * COALSHARE * 0.9 + 5"),
}


def at(year):
    return YEARS.index(year)


def series():
    random = np.random.default_rng(3)
    gdp = 100 * np.exp(np.cumsum(random.normal(0.035, 0.02, HISTORY)))
    price = 10 + random.normal(0, 1, len(YEARS))
    elec = [20.0]
    for t in range(1, HISTORY):
        elec.append(0.6 * gdp[t] ** 0.55 * price[t] ** -0.2 * elec[-1] ** 0.5 * np.exp(random.normal(0, 0.01)))
    return {
        "GDP": list(gdp),
        "PRICE": list(price),
        "ELEC": elec,
        "LOSS": [0.15] * HISTORY + [None] * 10 + [0.04],
        "COALSHARE": [0.5] * len(YEARS),
        "UNUSED": [1.0] * len(YEARS),
    }


def run(folder, changes=(), data=None, equations=None, settings=None, solve=solved):
    """``data`` and ``equations`` replace or add to the usual ones; None takes an equation out."""
    rows = [row for row in (EQUATIONS | (equations or {})).values() if row]
    sheets = {"scenarios": [HEADER, *changes]} if changes else {}
    return solve(folder, series_rows(YEARS, series() | (data or {})), rows, settings, **sheets)


def paths(results, scenario=None):
    found = results.to_json()
    own = found["scenarios"][scenario] if scenario else found["simulation"]
    return {name: np.array(values, float) for name, values in own.items()}


def assert_same(one, other, rtol=1e-10):
    assert one.keys() == other.keys()
    for name in one:
        np.testing.assert_allclose(one[name], other[name], rtol=rtol, err_msg=name)


def with_shares():
    """Three shares that follow their costs, and CO2 from two of them."""
    random = np.random.default_rng(5)
    costs = {name: 50 + random.normal(0, 5, len(YEARS)) for name in ("COAL", "GAS", "SUN")}
    weights = {name: cost[:HISTORY] ** -2 * np.exp(random.normal(0, 0.03, HISTORY)) for name, cost in costs.items()}
    data = {name: list(weight / sum(weights.values())) for name, weight in weights.items()}
    data |= {f"P_{name}": list(cost) for name, cost in costs.items()}
    equations = {"mix": ("COAL, GAS, SUN", "$MNL $CA", "LN(P_{})"), "CO2": ("CO2", "=", "GEN * (COAL + 0.4 * GAS)")}
    return {"data": data, "equations": equations}
