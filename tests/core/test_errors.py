"""Bad input gets an error that names the cell and the cause."""

import numpy as np
import pytest

import see_addin
from tests.workbooks import (
    Formula,
    case_rows,
    edit,
    errors_of,
    make_book,
    messages,
    model_rows,
    series_rows,
    sheet_rows,
    write_book,
)

YEARS = list(range(2001, 2016))
GDP = list(100 + 3.0 * np.arange(15) + np.sin(np.arange(15)))
ELEC = list(40 + 2.0 * np.arange(10) + np.cos(np.arange(10)))
SOUND = ("ELEC", "", "GDP")


def data(**more):
    return series_rows(YEARS, {"GDP": GDP, "ELEC": ELEC} | more)


def but(values, place, value):
    return [*values[:place], value, *values[place + 1 :]]


IN_THE_MODEL = [
    (("ELEC", "", "GPD"), "D4", "GPD is not on the data sheet. Did you mean GDP?"),
    (("ELCE", "", "GDP"), "B4", "ELCE is not on the data sheet. Did you mean ELEC?"),
    (("ELEC", "$DLL", "GDP"), "C4", "$DLL is not an option type. Did you mean $DL?"),
    (("ELEC", "$DL $SL", "GDP"), "C4", "$DL does not combine with $SL"),
    (("ELEC", "$TG $DL"), "C4", "$DL does not combine with $TG"),
    (("ELEC", "$TG $HOLD"), "C4", "$HOLD does not combine with $TG"),
    (("ELEC", "$TG(4)"), "C4", "$TG(4) would mean 400% a year"),
    (("ELEC", "$TG(2,5%)"), "C4", "wrong number of arguments"),
    (("ELEC", "$TG", "GDP"), "D4", "takes no X"),
    (("ELEC", "$SAMPLE(2001..2005", "GDP"), "C4", "closing bracket is missing"),
    (("ELEC", "$SAMPLE(2001-2005)", "GDP"), "C4", "2001-2005 is not a period"),
    (("ELEC", "$FIX(X2=1)", "GDP"), "C4", "X2, which is not a term of this row"),
    (("ELEC", "$IV(TREND)", "GDP", "lag1.GDP"), "C4", "$IV has 2 instruments"),
    (("ELEC", "$DATA(survey)", "GDP"), "C4", "no sheet named survey"),
    (("ELEC", "", "LOG(GDP)"), "D4", "Type LN or LOG10"),
    (("ELEC", "", "SQR(GDP)"), "D4", "SQR is not a function. Did you mean SQRT?"),
    (("ELEC", "", "GDP(-1)"), "D4", "Type lag1.GDP"),
    (("ELEC", "", "LN(GDP"), "D4", "closing bracket is missing"),
    (("ELEC", "", "GDP)"), "D4", "closes no bracket"),
    (("ELEC", "", "0,5*GDP"), "D4", "Use a point for decimals"),
    (("ELEC", "", "(" * 5000 + "GDP" + ")" * 5000), "D4", "nested over 100 deep"),
    (("ELEC", "", "dif." * 60 + "GDP"), "D4", "too long"),
    (("ELEC", "", "GDP", "dum.2013"), "E4", "dum.2013 lies outside the sample, 2001..2010"),
    (("ELEC", "", "GDP", "dum.2003-2005"), "E4", "not a period"),
    (("ELEC", "", "GDP", "dum.Q1"), "E4", "not a season"),
    (("ELEC", "", "TIME", "TREND"), "E4", "the constant, TIME and TREND are collinear"),
    (("ELEC", "", "GDP", "ELEC"), "E4", "ELEC is Y itself"),
    (("ELEC", "$SAMPLE(2009..)", "GDP"), "B4", "too few observations: 2 (2009..2010) for 2 coefficients"),
    (("ELEC", "", "lag20.GDP"), "C4", "too few observations"),
    (("ELEC", "$LT", "GDP"), "B4", "In 2001..2010, ELEC/(1 - ELEC) is zero or less under a log"),
    (("ELEC", "", "1/(TIME-2004)"), "D4", "In 2004, the divisor TIME - 2004 is zero"),
    (("dif.ELEC", "$CA", "GDP"), "C4", "$CA would add the last residual"),
    (("ABS(ELEC)", "", "GDP"), "B4", "cannot be solved for ELEC"),
    (("lag1.ELEC", "", "GDP"), "B4", "without a lag"),
    (("ELEC", "=", "GDP", "GDP"), "E4", "one formula"),
    (("ELEC", "=", "LN(136-GDP)"), "B4", "ELEC is not a finite number in 2014: 136 - GDP is zero or less under a log"),
    (("ELEC", "=", "EXP(lag1.ELEC)"), "B4", "not a finite number in 2012"),
    (("ELEC", "=", Formula("=GDP*2", "#NAME?")), "D4", "This is an Excel formula, =GDP*2"),
    (("ELEC", "", Formula("=data!C4", "GDP")), "D4", "This is an Excel formula"),
    ((2020, "", "GDP"), "B4", "Y must name a variable"),
]


@pytest.mark.parametrize(("equation", "cell", "cause"), IN_THE_MODEL, ids=[case[2] for case in IN_THE_MODEL])
def test_in_the_model(tmp_path, equation, cell, cause):
    (error,) = errors_of(tmp_path, data(), [equation])
    assert error.startswith(f"model!{cell}: ") and cause in error


IN_THE_DATA = [
    (
        {"GDP": GDP[:12]},
        SOUND,
        "data!P4",
        "GDP has no value in 2013..2015, which the forecast of ELEC needs. Type values",
    ),
    ({"GDP": but(GDP, 12, None)}, SOUND, "data!P4", "$IP"),
    ({"ELEC": [*ELEC, None, None, 90]}, SOUND, "data!P5", "ELEC has a typed value in 2013"),
    ({"GDP": but(GDP, 2, "about 5")}, SOUND, "data!F4", "GDP in 2003 holds the text about 5"),
    ({"GDP": but(GDP, 13, "tbd")}, SOUND, "data!Q4", "GDP in 2014 holds the text tbd"),
    ({"GDP": but(GDP, 2, "12,000")}, SOUND, "data!F4", "ambiguous: 12000 or 12"),
    ({"GDP": but(GDP, 2, "–")}, SOUND, "data!F4", "set dash to zero or to missing"),
    ({"GDP": but(GDP, 2, Formula("=1/0", "#DIV/0!"))}, SOUND, "data!F4", "the error #DIV/0!"),
    ({"ELEC": but(ELEC, 9, Formula("=#REF!", "#REF!"))}, SOUND, "data!M5", "the error #REF!"),
    ({"gdp ": GDP}, SOUND, "data!C6", "gdp stands twice: here and at data!C4"),
    ({"GDP": but(but(GDP, 2, 0), 3, -1)}, ("ELEC", "$DL", "GDP"), "model!D4", "In 2003..2004, GDP is zero or less"),
    ({"GDP": but(GDP, 12, 0)}, ("ELEC", "$DL", "GDP"), "model!B4", "in 2013: GDP is zero or less under a log"),
    ({"ELEC": but(ELEC, 0, -1)}, ("ELEC", "$TG"), "model!C4", "ELEC changes sign"),
    ({"K": [1, 2] * 5 + [3] * 5}, ("ELEC", "", "cat.K"), "model!B4", "not a finite number in 2011"),
]


@pytest.mark.parametrize(("series", "equation", "cell", "cause"), IN_THE_DATA, ids=[case[3] for case in IN_THE_DATA])
def test_in_the_data(tmp_path, series, equation, cell, cause):
    (error,) = errors_of(tmp_path, data(**series), [equation])
    assert error.startswith(f"{cell}: ") and cause in error


@pytest.mark.parametrize(
    ("period", "cause"),
    [
        (2003, "2003 stands twice"),
        ("2OO5", "is not a period"),
        (None, "is not a period"),
        ("2005Q1", "is not a period"),
    ],
)
@pytest.mark.parametrize("sideways", [False, True])
def test_in_the_axis(tmp_path, period, cause, sideways):
    years = but(YEARS, 4, period)
    rows = (
        case_rows({"Year": years, "GDP": GDP, "ELEC": ELEC + [None] * 5})
        if sideways
        else series_rows(years, {"GDP": GDP, "ELEC": ELEC})
    )
    (error,) = errors_of(tmp_path, rows, [SOUND])
    assert error.startswith("data!A6: " if sideways else "data!H3: ") and cause in error


@pytest.mark.parametrize("period", [None, "about 2001", Formula("=1/0", "#DIV/0!")])
def test_values_under_an_unreadable_first_period(tmp_path, period):
    (error,) = errors_of(tmp_path, series_rows([period, *YEARS[1:]], {"GDP": GDP, "ELEC": ELEC}), [SOUND])
    assert error.startswith("data!D3: ") and "is not a period" in error


def test_a_second_axis_that_differs(tmp_path):
    rows = [*data(), [], [None, None, "Code", *range(2005, 2016)], [None, None, "OIL", *GDP[:11]]]
    (error,) = errors_of(tmp_path, rows, [("ELEC", "", "OIL")])
    assert error.startswith("data!D7: This second time axis differs")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"last actaul": 2008}, "settings!A1: last actaul is not a setting. Did you mean last actual?"),
        ({"last actual": 1980}, "settings!B1: last actual is 1980, outside"),
        ({"mode": "statc"}, "settings!B1: mode cannot be statc"),
        ({"seed": 1.5}, "settings!B1: seed cannot be 1.5"),
    ],
)
def test_in_the_settings(tmp_path, settings, expected):
    (error,) = errors_of(tmp_path, data(), [SOUND], settings)
    assert error.startswith(expected)


def test_history_that_ends_far_apart_must_be_settled(tmp_path):
    (error,) = errors_of(tmp_path, data(ELEC=ELEC[:8]), [SOUND, ("GDP", "$TL")])
    assert "ELEC has values to 2008, and GDP to 2015" in error and "last actual" in error


def test_time_terms_on_a_case_table(tmp_path):
    (error,) = errors_of(tmp_path, case_rows({"id": range(10), "GDP": GDP, "ELEC": ELEC}), [("ELEC", "", "lag1.GDP")])
    assert error.startswith("model!D4: lag1. needs a time axis")


def test_a_term_under_no_header(tmp_path):
    (error,) = errors_of(tmp_path, data(), [SOUND], model=[["Y", "Type", "X1"], ["ELEC", None, "GDP", "TREND"]])
    assert error.startswith("model!D2: TREND looks like a term")


def test_a_formula_with_no_stored_value(tmp_path):
    path = edit(make_book(tmp_path, data(GDP=but(GDP, 2, Formula("=E4+3", 107))), [SOUND]), lambda book: None)
    (error,) = messages(see_addin.run(path), "error")
    assert error.startswith("data!F4: GDP in 2003 holds a formula with no stored value")


def test_a_missing_sheet(tmp_path):
    path = write_book(tmp_path / "a.xlsx", {"daat": data(), "model": model_rows([SOUND])})
    assert messages(see_addin.run(path), "error") == ["The workbook has no sheet named data. Did you mean daat?"]
    other = write_book(tmp_path / "b.xlsx", {"Sheet1": [[1]]})
    before = other.read_bytes()
    assert not see_addin.run(other).ok and other.read_bytes() == before


@pytest.mark.parametrize("stage", ["run", "check"])
def test_all_errors_come_in_one_run_without_echoes(tmp_path, stage):
    series = data(A=but(ELEC, 1, "x"), B=ELEC, C=but(ELEC, 0, 0), D=ELEC, SHORT=GDP[:11])
    model = [
        ("ELEC", "", "GPD", "LN(", "A"),
        ("B", "$XY"),
        ("C", "$DL", "GDP"),
        ("D", "", "SHORT"),
        ("D", "$HOLD $TRY"),
        ("SUM", "=", "ELEC + B + OOPS"),
        ("SUM", "=", "1"),
        ("HALF", "=", "NOPE/2"),
        ("GDP", "$TRY $SAMPLE(..2010)", "HALF"),
    ]
    results = see_addin.run(make_book(tmp_path, series, model, {"last actual": 2010}), stage=stage)
    cells = [
        "data!E6",
        "data!O10",
        "model!B10",
        "model!B6",
        "model!C5",
        "model!D11",
        "model!D4",
        "model!D9",
        "model!E4",
    ]
    assert sorted(str(problem.cell) for problem in results.problems) == cells
    assert sorted(row[1] for row in sheet_rows(results.path, "see.check")[4:]) == cells
    assert results.to_json()["simulation"] == {} and results.equations == []


def test_solve_needs_no_drivers(tmp_path):
    results = see_addin.run(make_book(tmp_path, data(GDP=GDP[:10]), [SOUND]), stage="solve")
    assert results.ok and results.equations[0].coef == pytest.approx(np.polyfit(GDP[:10], ELEC, 1)[::-1])
