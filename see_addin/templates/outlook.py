"""A national energy outlook, from demand by sector to new plants, fuel imports and CO2, for an invented country."""

import math
import random

from see_addin.cells import Value
from see_addin.content import SheetChange
from see_addin.templates.blank import blank_axis
from see_addin.templates.parts import DataRow, data_sheet, model_sheet, scenarios_sheet, settings_sheet

FIRST, LAST_ACTUAL = 1995, 2024
YEARS = range(FIRST, LAST_ACTUAL + 1)
NOTE = "Veloria and all its data are invented. Replace them with your own. Blue values are assumptions."

MODEL = [
    "Drivers",
    ("Real GDP", "GDP", "$TG(4%)"),
    ("Population", "POP", "$TG(0.9%)"),
    ("Persons a household", "HH_SIZE", "$IP"),
    ("Real electricity price", "PRICE", "$HOLD"),
    "Industry and services, by regression",
    ("Industry", "ELEC_IND", "$DL, $CA, $EXPECT(X1+, X2-)", "GDP", "PRICE", "dum.2020"),
    ("A rival for industry; see.backtest ranks it", "ELEC_IND", "$DL, $CA, $TRY", "GDP", "lag1.ELEC_IND"),
    ("Services", "ELEC_SER", "$DL, $CA, $EXPECT(X1+, X2-)", "GDP", "PRICE", "dum.2020"),
    ("Oil outside transport", "OIL_OTHER", "$DL, $CA, $EXPECT(X1+)", "GDP"),
    "Households, by end use: activity × intensity",
    ("Households, million", "HOUSEHOLDS", "=", "POP / HH_SIZE"),
    ("Homes with air conditioning", "AC_SHARE", "$LT(0.9), $CA, $EXPECT(X1+)", "LN(GDP/POP)"),
    ("Cooling, for each home that has it", "AC_KWH", "$TG(-0.5%)"),
    ("Lights and appliances, for each home", "HOME_KWH", "$DL, $CA, $EXPECT(X1+, X2-)", "GDP/POP", "PRICE"),
    ("Households' electricity, TWh", "ELEC_RES", "=", "HOUSEHOLDS * (HOME_KWH + AC_SHARE * AC_KWH) / 1000"),
    "Road transport, by end use: activity × intensity",
    ("Vehicles a head, up to 0.6", "VEHICLES/POP", "$LT(0.6), $CA, $EXPECT(X1+)", "LN(GDP/POP)"),
    ("Distance for each vehicle", "DISTANCE", "$HOLD"),
    ("Electric share of distance", "EV_SHARE", "$IP"),
    ("Fuel use", "LITRES", "$TG(-1%)"),
    ("Road fuel, Mtoe, at 0.82 toe for 1,000 litres", "OIL_ROAD", "=")
    + ("VEHICLES * DISTANCE * (1 - EV_SHARE) * LITRES / 100 * 0.82",),
    ("Road electricity, TWh, at 0.2 kWh/km", "ELEC_ROAD", "=", "VEHICLES * DISTANCE * EV_SHARE * 0.2"),
    "Generation",
    ("Electricity demand, TWh", "ELEC", "=", "ELEC_IND + ELEC_SER + ELEC_RES + ELEC_ROAD"),
    ("Losses and own use", "LOSS", "$IP"),
    ("Generation, TWh", "GEN", "=", "ELEC / (1 - LOSS)"),
    ("Cost of coal power", "COST_COAL", "$HOLD"),
    ("Cost of gas power", "COST_GAS", "$HOLD"),
    ("Cost of renewable power", "COST_RENEW", "$TG(-2%)"),
    ("Shares of generation, which add up to 1", "COAL, GAS, RENEW", "$MNL, $CA", "LN(COST_{})"),
    "Capacity",
    ("Load factor", "LOAD_FACTOR", "$HOLD"),
    ("Peak load, MW", "PEAK", "=", "GEN * 1000000 / 8760 / LOAD_FACTOR"),
    ("Reserve margin required", "RESERVE", "$HOLD"),
    ("Size of a new plant", "PLANT_MW", "$HOLD"),
    ("Retirements", "RETIRED", "$IP"),
    ("New plants, in whole units", "NEW_PLANTS", "=")
    + ("MAX(0, CEILING((PEAK * (1 + RESERVE) - lag1.CAPACITY + RETIRED) / PLANT_MW, 1))",),
    ("Firm capacity", "CAPACITY", "=", "lag1.CAPACITY - RETIRED + NEW_PLANTS * PLANT_MW"),
    ("Reserve margin that results", "MARGIN", "=", "CAPACITY / PEAK - 1"),
    ("New plants after 2024, in all", "PLANTS", "=", "IF(dum.2025.., lag1.PLANTS + NEW_PLANTS, 0)"),
    "Fuel, imports and CO2",
    ("Efficiency of coal plants", "EFF_COAL", "$IP"),
    ("Efficiency of gas plants", "EFF_GAS", "$IP"),
    ("Coal input, Mtoe, at 0.086 Mtoe/TWh", "COAL_INPUT", "=", "GEN * COAL * 0.086 / EFF_COAL"),
    ("Gas input, Mtoe", "GAS_INPUT", "=", "GEN * GAS * 0.086 / EFF_GAS"),
    ("Oil demand, Mtoe", "OIL", "=", "OIL_ROAD + OIL_OTHER"),
    ("Coal production", "COAL_PROD", "$HOLD"),
    ("Gas production", "GAS_PROD", "$TG(-2%)"),
    ("Fuel imports, Mtoe", "IMPORTS", "=", "MAX(0, COAL_INPUT - COAL_PROD) + MAX(0, GAS_INPUT - GAS_PROD) + OIL"),
    ("Imported share of fuel", "DEPENDENCE", "=", "IMPORTS / (COAL_INPUT + GAS_INPUT + OIL)"),
    ("CO2 from fuel, Mt", "CO2", "=", "3.96 * COAL_INPUT + 2.35 * GAS_INPUT + 3.07 * OIL"),
]
SCENARIOS: list[tuple[Value, ...]] = [
    ("High growth", "GDP", "grow", 2025.0, 2050.0, 0.05),
    ("Policy", "ELEC_IND", "multiply", 2030.0, None, 0.9, None, None, "Efficiency standards for motors"),
    ("Policy", "AC_KWH", "grow", 2026.0, 2040.0, -0.025, None, None, "Labels for air conditioners"),
    ("Policy", "EV_SHARE", "reach", 2026.0, 2050.0, 0.7, None, None, "Electric vehicles"),
    ("Policy", "COST_COAL", "reach", 2026.0, 2040.0, 85.0, None, None, "A tax on coal"),
    ("Target", "CO2", "target ratio", 2026.0, 2040.0, 0.8, "RENEW", "Policy")
    + ("How much more renewable power cuts the policy case's CO2 by a fifth in 2040?",),
]
SETTINGS: dict[str, Value] = {
    "last actual": float(LAST_ACTUAL),
    "summary variables": "ELEC, ELEC_IND, PEAK, PLANTS, RENEW, IMPORTS, CO2",
    "summary years": "2010, 2030, 2040, 2050",
    "backtest": 4.0,
    "draws": 1000.0,
}


def _history() -> dict[str, list[float]]:
    """Smooth paths and plausible elasticities, with seeded noise."""
    generator = random.Random(7)

    def noisy(values: list[float], sd: float) -> list[float]:
        return [value * math.exp(sd * math.sqrt(12) * (generator.random() - 0.5)) for value in values]

    def line(first: float, last: float) -> list[float]:
        return [first + (last - first) * step / (len(YEARS) - 1) for step in range(len(YEARS))]

    def rising(ceiling: float, middle: float, slope: float) -> list[float]:
        return [ceiling / (1 + (middle / level) ** slope) for level in noisy(income, 0.012)]

    def demand(start: float, driver: list[float], elasticity: float, to_price: float, slump: float) -> list[float]:
        levels = zip(driver, price, YEARS)
        exact = [
            start * (d / driver[0]) ** elasticity * (p / 11) ** to_price * slump ** (y == 2020) for d, p, y in levels
        ]
        return noisy(exact, 0.015)

    gdp = noisy([90 * 1.048**step * (0.93 if year >= 2020 else 1) for step, year in enumerate(YEARS)], 0.012)
    pop = [38 * math.exp(0.018 * step - 0.00013 * step**2) for step in range(len(YEARS))]
    price = noisy([11 + 1.5 * math.sin(step / 2.5) for step in range(len(YEARS))], 0.03)
    income = [value / people for value, people in zip(gdp, pop)]
    costs = {"COAL": noisy(line(58, 62), 0.06), "GAS": noisy(line(62, 80), 0.08), "RENEW": noisy(line(120, 85), 0.03)}
    weights = {source: noisy([cost**-1.6 for cost in own], 0.03) for source, own in costs.items()}
    return {
        "GDP": gdp,
        "POP": pop,
        "HH_SIZE": line(4.9, 3.9),
        "PRICE": price,
        "ELEC_IND": demand(14, gdp, 0.95, -0.2, 0.95),
        "ELEC_SER": demand(7, gdp, 1.1, -0.15, 0.9),
        "OIL_OTHER": demand(2.5, gdp, 0.45, 0, 1),
        "AC_SHARE": rising(0.9, 8, 2.4),
        "AC_KWH": noisy(line(1900, 1650), 0.01),
        "HOME_KWH": demand(850, income, 0.55, -0.12, 1),
        "VEHICLES": [people * share for people, share in zip(pop, rising(0.6, 11, 1.6))],
        "DISTANCE": noisy(line(14.5, 13), 0.01),
        "EV_SHARE": [0.002 * max(year - 2019, 0) for year in YEARS],
        "LITRES": noisy(line(11.5, 9.2), 0.008),
        "LOSS": noisy(line(0.17, 0.11), 0.02),
        **{f"COST_{source}": cost for source, cost in costs.items()},
        **{source: [w / sum(all_) for w, *all_ in zip(own, *weights.values())] for source, own in weights.items()},
        "LOAD_FACTOR": noisy(line(0.66, 0.7), 0.008),
        "RESERVE": line(0.2, 0.2),
        "PLANT_MW": line(600, 600),
        "RETIRED": [100.0 * (year >= 2010) for year in YEARS],
        "EFF_COAL": line(0.33, 0.37),
        "EFF_GAS": line(0.42, 0.5),
        "COAL_PROD": noisy(line(2.5, 6), 0.03),
        "GAS_PROD": noisy(line(2.2, 3.6), 0.03),
    }


#: Description, unit, code, and any assumptions by year.
_ROWS: list[tuple[str, str, str, dict[int, float]] | str] = [
    "Drivers",
    ("Real GDP", "bn 2020 USD", "GDP", {}),
    ("Population", "million", "POP", {}),
    ("Persons a household", "persons", "HH_SIZE", {2050: 3.2}),
    ("Real electricity price", "US cents/kWh", "PRICE", {}),
    "Industry and services",
    ("Industry's electricity", "TWh", "ELEC_IND", {}),
    ("Services' electricity", "TWh", "ELEC_SER", {}),
    ("Oil outside transport", "Mtoe", "OIL_OTHER", {}),
    "Homes",
    ("Homes with air conditioning", "share", "AC_SHARE", {}),
    ("Cooling, for each home that has it", "kWh", "AC_KWH", {}),
    ("Lights and appliances, for each home", "kWh", "HOME_KWH", {}),
    "Road transport",
    ("Vehicles", "million", "VEHICLES", {}),
    ("Distance for each vehicle", "1,000 km", "DISTANCE", {}),
    ("Electric share of distance", "share", "EV_SHARE", {2035: 0.1, 2050: 0.3}),
    ("Fuel use", "litres/100 km", "LITRES", {}),
    "Power",
    ("Losses and own use", "share", "LOSS", {2040: 0.08}),
    ("Cost of coal power", "USD/MWh", "COST_COAL", {}),
    ("Cost of gas power", "USD/MWh", "COST_GAS", {}),
    ("Cost of renewable power", "USD/MWh", "COST_RENEW", {}),
    ("Coal in generation", "share", "COAL", {}),
    ("Gas in generation", "share", "GAS", {}),
    ("Renewables in generation", "share", "RENEW", {}),
    ("Load factor", "share", "LOAD_FACTOR", {}),
    ("Reserve margin required", "share of peak", "RESERVE", {}),
    ("Size of a new plant", "firm MW", "PLANT_MW", {}),
    ("Retirements", "MW", "RETIRED", {2035: 300.0, 2050: 600.0}),
    ("Firm capacity", "MW", "CAPACITY", {FIRST: 7500.0}),
    "Fuel",
    ("Efficiency of coal plants", "share", "EFF_COAL", {2050: 0.41}),
    ("Efficiency of gas plants", "share", "EFF_GAS", {2050: 0.56}),
    ("Coal production", "Mtoe", "COAL_PROD", {}),
    ("Gas production", "Mtoe", "GAS_PROD", {}),
    "Results, which the model works out",
    ("Households", "million", "HOUSEHOLDS", {}),
    ("Households' electricity", "TWh", "ELEC_RES", {}),
    ("Road fuel", "Mtoe", "OIL_ROAD", {}),
    ("Road electricity", "TWh", "ELEC_ROAD", {}),
    ("Electricity demand", "TWh", "ELEC", {}),
    ("Generation", "TWh", "GEN", {}),
    ("Peak load", "MW", "PEAK", {}),
    ("New plants", "plants", "NEW_PLANTS", {}),
    ("Reserve margin that results", "of peak", "MARGIN", {}),
    ("New plants after 2024, in all", "plants", "PLANTS", {}),
    ("Coal input", "Mtoe", "COAL_INPUT", {}),
    ("Gas input", "Mtoe", "GAS_INPUT", {}),
    ("Oil demand", "Mtoe", "OIL", {}),
    ("Fuel imports", "Mtoe", "IMPORTS", {}),
    ("Imported share of fuel", "share", "DEPENDENCE", {}),
    ("CO2 from fuel", "Mt", "CO2", {}),
]


def sheets() -> list[SheetChange]:
    history = _history()

    def row(description: str, unit: str, code: str, typed: dict[int, float]) -> DataRow:
        values = dict(zip(YEARS, history.get(code, ()))) | typed
        return DataRow(description, unit, code, {float(year): float(f"{value:.4g}") for year, value in values.items()})

    coal, gas = ([round(share, 4) for share in history[source]] for source in ("COAL", "GAS"))
    history |= {"COAL": coal, "GAS": gas, "RENEW": [1 - one - other for one, other in zip(coal, gas)]}
    rows = [entry if isinstance(entry, str) else row(*entry) for entry in _ROWS]
    periods = blank_axis(str(FIRST), "2050").headers
    return [
        data_sheet("Veloria (invented) energy outlook", NOTE, periods, rows, float(LAST_ACTUAL)),
        model_sheet("Model of an invented country", MODEL, terms=4),
        scenarios_sheet(SCENARIOS),
        settings_sheet(SETTINGS),
    ]
