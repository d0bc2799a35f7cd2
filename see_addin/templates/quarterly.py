"""San Diego's residential electricity demand, by quarter, with seasons and weather."""

from statistics import fmean

from see_addin.cells import Value
from see_addin.content import SheetChange
from see_addin.templates.blank import blank_axis
from see_addin.templates.parts import DataRow, data_sheet, model_sheet, read_csv, series, settings_sheet

NOTE = (
    "Source: R. Ramanathan, Introductory Econometrics, data 9-3, from gretl. "
    "Blue values are illustrative assumptions: each quarter's mean weather."
)


def sheets() -> list[SheetChange]:
    table = read_csv("san_diego_quarterly.csv")
    actual, periods = table["period"], blank_axis(table["period"][0], "2000Q4").labels

    def with_normal_weather(column: str) -> dict[Value, float]:
        past = series(actual, table[column])
        normal = {quarter: round(fmean(past[p] for p in actual if p[-1] == quarter), 1) for quarter in "1234"}
        return {period: past.get(period, normal[period[-1]]) for period in periods}

    rows = [
        DataRow("Residential sales", "GWh", "SALES", series(actual, table["reskwh"])),
        DataRow("Residential customers", "thousand", "CUST", series(actual, table["nocust"])),
        DataRow("Average price", "cents/kWh", "PRICE", series(actual, table["price"])),
        DataRow("Consumer prices", "index", "CPI", series(actual, table["cpi"])),
        DataRow("Personal income", "million USD", "INCOME", series(actual, table["incm"])),
        DataRow("Population", "thousand", "POP", series(actual, table["pop"])),
        DataRow("Cooling degree days", "degree days", "CDD", with_normal_weather("cdd")),
        DataRow("Heating degree days", "degree days", "HDD", with_normal_weather("hdd")),
    ]
    model = [
        "Drivers (illustrative assumptions)",
        ("Population", "POP", "$TG(1.5%)"),
        ("Real price, history", "RPRICE", "$HIST", "PRICE / CPI * 100"),
        ("Real price, cents/kWh", "RPRICE", "$TG(0%)"),
        ("Real income a head, history", "RINCOME", "$HIST", "INCOME / CPI * 100 / POP"),
        ("Real income a head, thousand USD", "RINCOME", "$TG(1%)"),
        "Demand",
        ("Customers", "CUST/POP", "$HOLD"),
        ("Sales a customer", "SALES/CUST", "$SL, $GS, $EXPECT(X1-, X2+, X3+, X4+)")
        + ("LN(RPRICE)", "LN(RINCOME)", "CDD", "HDD", "dum.Q1", "dum.Q2", "dum.Q3"),
        ("Sales over the last four quarters, GWh", "YEARLY", "=", "SALES + lag1.SALES + lag2.SALES + lag3.SALES"),
    ]
    title = "San Diego residential electricity"
    return [data_sheet(title, NOTE, periods, rows, actual[-1]), model_sheet("Model", model), settings_sheet({})]
