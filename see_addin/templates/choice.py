"""Choice models: Iowa's generation shares, travel mode, and an invented survey on electric cars."""

from see_addin.cells import Value
from see_addin.content import SheetChange
from see_addin.templates.parts import DataRow, case_sheet, data_sheet, model_sheet, read_csv, series, settings_sheet

HORIZON = 2030
TRAVEL = "$DATA(travel) $ID(individual) $ALT(mode) $BASE(car)"
TRAVEL_TERMS = ("gc", "ttme", 'IF(ALT="air", hinc, 0)')
SURVEY_TERMS = ("PREMIUM", "INCOME", "AGE", "KM", "CHARGER", "HOME")


def sheets() -> list[SheetChange]:
    model = [
        "Shares over time: Iowa's generation",
        ("Total, history", "GEN", "$HIST", "FOSSIL + NUCLEAR + RENEW"),
        ("Total (illustrative growth)", "GEN", "$TG(1%)"),
        ("Generation by source", "FOSSIL, NUCLEAR, RENEW", "$MNL $TOTAL(GEN) $CA $SAMPLE(2010..2017)", "TREND"),
        ("Renewable share, %", "RENEWSHARE", "=", "100 * RENEW / GEN"),
        "A row per alternative: travel mode",
        ("Conditional logit", "choice", f"$MNL {TRAVEL} $WTP(X1)", *TRAVEL_TERMS),
        ("Nested logit", "choice", f"$NL(ground: train bus car; fly: air) {TRAVEL}", *TRAVEL_TERMS),
        "A row per person: electric cars (invented answers)",
        ("Would buy one", "BUY", "$LOGIT $DATA(survey) $WTP(X1) $CV(3)", *SURVEY_TERMS),
        ("Interest in one", "INTEREST", "$OLOGIT $ORDER(Low, Medium, High) $DATA(survey)", *SURVEY_TERMS),
        "Do trees beat the logit? See the ranking on see.estimates. Tuning takes most of the run's time",
        ("Random forest", "BUY", "$RF $DATA(survey) $CV(3)", *SURVEY_TERMS),
        ("Random forest, tuned", "BUY", "$RF $TUNE(10) $DATA(survey) $CV(3)", *SURVEY_TERMS),
        ("AdaBoost", "BUY", "$ADA $DATA(survey) $CV(3)", *SURVEY_TERMS),
        ("AdaBoost, tuned", "BUY", "$ADA $TUNE(10) $DATA(survey) $CV(3)", *SURVEY_TERMS),
    ]
    return [_generation(), model_sheet("Choice models", model), travel_sheet(), survey_sheet(), settings_sheet({})]


def travel_sheet() -> SheetChange:
    note = (
        "Source: Greene and Hensher (1997). ttme: minutes at the terminal; invc, invt: cost and minutes in the "
        "vehicle; gc: generalised cost; hinc: household income; psize: party size."
    )
    return case_sheet("travel", "Travel mode in Australia", note, _cases("travel_mode.csv"))


def survey_sheet() -> SheetChange:
    note = (
        "Drawn at random from a made-up model: no real person answered. INCOME and PREMIUM (the car's extra price) "
        "are in thousand USD; KM is driven a day. The last five people have no answer, and get a prediction."
    )
    return case_sheet("survey", "Electric cars: INVENTED answers", note, _cases("ev_survey_invented.csv"))


def _cases(file: str) -> dict[str, list[Value]]:
    columns = read_csv(file)
    return {
        name: [float(text) if text.isdigit() else text or None for text in texts] for name, texts in columns.items()
    }


def _generation() -> SheetChange:
    table = read_csv("iowa_generation.csv")
    years = [float(year) for year in table["year"]]
    rows = [
        DataRow("Fossil fuels", "GWh", "FOSSIL", series(years, table["fossil_gwh"])),
        DataRow("Nuclear", "GWh", "NUCLEAR", series(years, table["nuclear_gwh"])),
        DataRow("Renewables", "GWh", "RENEW", series(years, table["renewables_gwh"])),
    ]
    periods = [float(year) for year in range(int(years[0]), HORIZON + 1)]
    note = "Source: US EIA, from vega_datasets. The forecast only extends the trend in the shares, as an illustration."
    return data_sheet("Iowa's net electricity generation", note, periods, rows, years[-1])
