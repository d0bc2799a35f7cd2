"""A US energy outlook to 2050: the contents of examples.xlsx."""

from see_addin.cells import Value
from see_addin.content import SheetChange
from see_addin.templates.blank import blank_axis
from see_addin.templates.choice import SURVEY_TERMS, TRAVEL, TRAVEL_TERMS, survey_sheet, travel_sheet
from see_addin.templates.parts import (
    DataRow,
    data_sheet,
    model_sheet,
    read_csv,
    scenarios_sheet,
    series,
    settings_sheet,
)

LAST_ACTUAL = 2021.0
NOTE = (
    "Sources: US EIA (generation, gasoline); BEA, BLS and the Federal Reserve (economy); World Bank (Brent). "
    "Blue values, and the growth rates on the model sheet, are illustrative assumptions, not anyone's forecast."
)
EV: dict[Value, float] = {2030.0: 0.08, 2040.0: 0.25, 2050.0: 0.45}
MODEL = [
    "Drivers (illustrative assumptions)",
    ("Population, on its recent trend", "POP", "$TL, $CA, $SAMPLE(2015..)"),
    ("Real GDP", "GDP", "$TG(1.8%)"),
    ("Consumer prices, at their past growth", "CPI", "$TG, $SAMPLE(2000..)"),
    ("Brent, between the typed prices", "BRENT", "$IP"),
    ("Gasoline displaced by electric cars", "EV", "$IP"),
    "Economy",
    ("Real disposable income", "INCOME", "$DL, $CA, $EXPECT(X1+)", "GDP", "dum.2020", "dum.2021"),
    ("Industrial production, growth", "grw.INDUSTRY", "$LS, $EXPECT(X1+)", "grw.GDP"),
    ("Real oil price, 2021 USD/bbl", "OIL", "$EQ", "BRENT / CPI * 270.97"),
    ("Real energy price, history", "PRICE", "$HIST", "CPI_ENERGY / CPI * 100"),
    ("Real energy price, index", "PRICE", "$LS, $CA, $SAMPLE(1990..), $EXPECT(X1+)", "OIL"),
    "Energy",
    ("Electricity generation", "GEN", "$DL, $CA(level), $EXPECT(X1+, X2-)", "GDP", "PRICE", "lag1.GEN", "TREND"),
    ("Gasoline a head, before electric cars", "GASOLINE/POP/(1-EV)", "$DL, $CA(level), $EXPECT(X1+, X2-)")
    + ("INCOME/POP", "PRICE", "lag1.(GASOLINE/POP/(1-EV))", "TREND"),
    ("A rival for generation: let a lasso pick the drivers", "GEN", "$LASSO, $DL, $TRY")
    + ("GDP", "PRICE", "INDUSTRY", "POP", "INCOME"),
    "Indicators",
    ("Electricity a head, MWh", "GEN_PC", "$EQ", "GEN / POP"),
    ("Electricity intensity, kWh/USD", "INTENSITY", "$EQ", "GEN / GDP"),
    "Choices, on tables of cases",
    ("Who would buy an electric car (invented answers)", "BUY", "$LOGIT $DATA(survey)", *SURVEY_TERMS),
    ("Travel mode in Australia", "choice", f"$MNL {TRAVEL}", *TRAVEL_TERMS),
]
SCENARIOS: list[tuple[Value, ...]] = [
    ("High growth", "GDP", "grow", 2022.0, 2050.0, 0.025, None, None, "Illustrative, as are all these scenarios."),
    ("Dear oil", "BRENT", "multiply", 2025.0, None, 1.5),
    ("Electric cars", "EV", "reach", 2025.0, 2050.0, 0.7, None, None, "Cars displace more gasoline..."),
    ("Electric cars", "GEN", "multiply", 2035.0, None, 1.05, None, None, "...and take more electricity."),
]


def sheets() -> list[SheetChange]:
    table = read_csv("us_annual.csv")
    years = [float(year) for year in table["year"]]

    def row(description: str, unit: str, code: str, column: str, assumed: dict[Value, float] | None = None) -> DataRow:
        return DataRow(description, unit, code, series(years, table[column]) | (assumed or {}))

    rows: list[DataRow | str] = [
        "Economy",
        row("Population", "million", "POP", "pop_million"),
        row("Real GDP", "bn 2012 USD", "GDP", "gdp_bn_usd2012"),
        row("Real disposable income", "bn 2012 USD", "INCOME", "income_bn_usd2012"),
        row("Industrial production", "2017 = 100", "INDUSTRY", "industrial_production"),
        "Prices",
        row("Consumer prices", "1982-84 = 100", "CPI", "cpi"),
        row("Consumer energy prices", "1982-84 = 100", "CPI_ENERGY", "cpi_energy"),
        row("Brent crude oil", "USD/bbl", "BRENT", "brent_usd_bbl", {2030.0: 90.0, 2040.0: 118.0, 2050.0: 152.0}),
        "Energy",
        row("Electricity generation", "TWh", "GEN", "generation_twh"),
        row("Motor gasoline supplied", "million bbl/day", "GASOLINE", "gasoline_mbd"),
        DataRow("Gasoline displaced by electric cars added after 2021", "share", "EV", dict.fromkeys(years, 0.0) | EV),
    ]
    return [
        data_sheet("US energy outlook", NOTE, blank_axis("1973", "2050").headers, rows, LAST_ACTUAL),
        model_sheet("Model", MODEL, terms=5),
        scenarios_sheet(SCENARIOS),
        settings_sheet({"last actual": LAST_ACTUAL, "summary variables": "GEN, GASOLINE, GEN_PC, GDP"}),
        survey_sheet(),
        travel_sheet(),
    ]
