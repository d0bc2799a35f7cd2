"""However a workbook was typed or laid out, it gives the numbers of a clean one."""

from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest
from pytest import approx

from see_addin.periods import read_axis
from see_addin.problems import SeeError
from see_addin.tables.numbers import read_numbers
from tests.office import convert
from tests.workbooks import (
    Formula,
    case_rows,
    edit,
    make_book,
    model_rows,
    path_of,
    run_ok,
    series_rows,
    sheet_rows,
    solved,
    write_book,
)

YEARS = list(range(2001, 2016))
GDP = [round(1000 + 97.3 * n + 31 * np.sin(n), 2) for n in range(15)]
ELEC = [round(40 + 2.0 * n + np.cos(n), 2) for n in range(10)] + [None] * 5
MODEL = [("ELEC", "$DL, $CA", "GDP", "dum.2004", "TIME")]
X = np.c_[np.ones(15), np.log(GDP), np.equal(YEARS, 2004), YEARS]
LINE = X @ np.linalg.lstsq(X[:10], np.log(ELEC[:10]))[0]
EXPECTED = [*ELEC[:10], *ELEC[9] * np.exp(LINE[10:] - LINE[9])]


def clean(periods=YEARS, gdp=GDP, elec=ELEC):
    return series_rows(periods, {"GDP": gdp, "ELEC": elec})


def turned(rows):
    width = max(map(len, rows))
    return [list(cells) for cells in zip(*(row + [None] * (width - len(row)) for row in rows))]


def with_column(rows, place, *cells):
    return [[*row[:place], cell, *row[place:]] for row, cell in zip(rows, cells)]


SIDEWAYS = case_rows({"Year": YEARS, "GDP": GDP, "ELEC": ELEC})
LAYOUTS = {
    "clean": clean(),
    "bare": [["Code", *YEARS], ["GDP", *GDP], ["ELEC", *ELEC]],
    "no code header": [[None, None, *YEARS], ["Real GDP", "GDP", *GDP], ["Sales", "ELEC", *ELEC]],
    "TIME header": [["TIME", *YEARS], ["GDP", *GDP], ["ELEC", *ELEC]],
    "unit after code": [["code name", "UNIT", *YEARS], ["gdp", "bn", *GDP], [" Elec\xa0", "TWh", *ELEC]],
    "away from A1": [[]] * 7 + [[None] * 4 + row for row in clean()],
    "notes all round": [["Outlook 2001-2015"], ["Milestones", 2005, 2010, 2015], ["Updated", date(2020, 1, 5)]]
    + with_column(with_column(clean()[2:], 99, None, None, None), 99, "Notes", "rebased", 12.5)
    + [[], ["Source: ministry", None, None, "see", "annex", 4]],
    "headings and blanks": [*clean()[:3], ["ECONOMY"], [None, None, "GDP"], clean()[3], [], ["Energy"], clean()[4]],
    "banner over the years": [
        [None, None, None, "Actual", "Actual", "Actual"],
        [None, None, None, *YEARS],
        *clean()[3:],
    ],
    "spacer column": with_column(clean()[2:], 13, None, None, None),
    "growth columns": with_column(with_column(clean()[2:], 99, "2001-2015", 0.05, 0.04), 99, "CAGR", 1, 2),
    "second table beside": [a + [None] + b for a, b in zip(clean()[2:], [[2005, 2010, 2015], [1, 2, 3], [4, 5, 6]])],
    "header repeated": [*clean()[:4], [], clean()[2], clean()[4]],
    "unused rubbish": [*clean(), [None, None, "JUNK", "x", Formula("=1/0", "#DIV/0!"), "-"], [None, None, "JUNK", 1]],
    "newest first": clean(YEARS[::-1], GDP[::-1], ELEC[::-1]),
    "sideways": SIDEWAYS,
    "sideways newest first": [SIDEWAYS[0], *SIDEWAYS[:0:-1]],
    "sideways unsorted": [SIDEWAYS[0], *SIDEWAYS[2::2], *SIDEWAYS[1::2]],
    "sideways with notes": [
        ["Title"],
        [],
        SIDEWAYS[0],
        [None, "bn", "TWh"],
        *SIDEWAYS[1:6],
        [],
        *SIDEWAYS[6:],
        ["Source: x"],
    ],
    "sideways after a country": [["country", *SIDEWAYS[0]]] + [["PHL", *row] for row in SIDEWAYS[1:]],
    "sideways with no header": [[None, "GDP", "ELEC"], *SIDEWAYS[1:]],
    "turned whole": turned(clean()),
    "Buddhist era": clean([year + 543 for year in YEARS]),
    "years as text": clean([f" {year} " for year in YEARS]),
    "years with separators": clean([f"{year:,}" for year in YEARS]),
    "dates without their format": case_rows(
        {"Date": [(date(year, 1, 1) - date(1899, 12, 30)).days for year in YEARS], "GDP": GDP, "ELEC": ELEC}
    ),
    "fiscal years": clean([f"{year}/{(year + 1) % 100:02}" for year in YEARS]),
    "fiscal years with a dash": clean([f"FY{year}-{(year + 1) % 100:02}" for year in YEARS]),
    "flagged years": clean([*YEARS[:9], "2010E", "2011F", "2012 (proj.)", "2013*", "FY2014", "２０１５年"]),
    "years as dates": clean([date(year, 12, 31) for year in YEARS]),
    "years by formula": clean([2001, *(Formula("=D3+1", year) for year in YEARS[1:])]),
    "World Bank": [
        ["Country Name", "Country Code", "Series Name", "Series Code", *(f"{year} [YR{year}]" for year in YEARS)],
        ["Chad", "TCD", "GDP (constant)", "GDP", *map(str, GDP)],
        ["Chad", "TCD", "Power", "ELEC", *(value or ".." for value in ELEC)],
        [],
        ["Data from database: World Development Indicators"],
        ["Last Updated: 12/16/2024"],
    ],
    "missing marks": clean(elec=[*ELEC[:10], "n.a.", "NA", " ", "…", Formula("=NA()", "#N/A")]),
    "own formulas": clean(
        gdp=[Formula(f"={value}*1", value) for value in GDP], elec=[v or Formula('=""', "") for v in ELEC][:10]
    ),
    "English text numbers": clean(gdp=[f"${value:,.2f} " for value in GDP]),
    "German text numbers": clean(gdp=[f"{value:,.2f}".translate(str.maketrans(",.", ".,")) for value in GDP]),
    "French text numbers": clean(gdp=[f"{value:,.2f}".replace(",", "\u202f").replace(".", ",") for value in GDP]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, layout):
    results = solved(tmp_path, LAYOUTS[layout], MODEL)
    simulation = {name.upper(): values for name, values in results.to_json()["simulation"].items()}
    assert results.periods == [str(year) for year in YEARS] and not results.problems
    assert simulation["ELEC"] == approx(EXPECTED, rel=1e-8)
    first = sheet_rows(results.path, "simulation")
    assert not run_ok(results.path).problems and sheet_rows(results.path, "simulation") == first


MODELS = {
    "other case": [["y", " option  type ", "x1", "X 2", "x3"], ["elec", "$dl;$ca", "gdp", "DUM.2004", "time"]],
    "full width": [["Ｙ", "Type", "X1", "X2", "X3"], ["ＥＬＥＣ", "＄ＤＬ，＄ＣＡ", "ＧＤＰ", "dum．２００４", "TIME"]],
    "gaps and comments": [
        ["My model"],
        [None, "Y", "Option", "X1", "X2", "X3", "X4", "Notes"],
        ["Heading"],
        [None, "# ELEC", "$TG"],
        [None, "ELEC", "$CA $DL", "MAX(GDP; 1)", None, "dum.2547", "TIME", "from the 2019 study"],
    ],
    "leading equals": model_rows(
        [("ELEC", "$DL$CA", "A", "dum.2004", "TIME"), ("A", "=", "=B"), ("B", None, "=C"), ("C", "=GDP*1")]
    ),
}


@pytest.mark.parametrize("model", MODELS)
def test_models(tmp_path, model):
    results = run_ok(write_book(tmp_path / "a.xlsx", {" Data": clean(), "MODEL ": MODELS[model]}))
    assert path_of(results, "ELEC") == approx(EXPECTED, rel=1e-8)


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("Tổng sản phẩm", "[TO\u0302\u0309NG  SẢN PHẨM]"),
        ("ผลิตภัณฑ์", "ผลิตภัณฑ์*1"),
        ("国内総生産", "（国内総生産）"),
        ("NY.GDP.MKTP", "lag0.NY.GDP.MKTP"),
        ("Real GDP (bn)", "Real GDP (bn)"),
        ("trend", "TREND"),
        ("dum.x", "dum.x+0"),
        ("class", "class"),
        ("CO₂", "CO2"),
        ("=1+1", "[=1+1]"),
    ],
)
def test_names(tmp_path, code, typed):
    results = solved(
        tmp_path, series_rows(YEARS, {code: GDP, "ELEC": ELEC}), [("ELEC", "$DL, $CA", typed, "dum.2004", "TIME")]
    )
    assert path_of(results, "ELEC") == approx(EXPECTED, rel=1e-8)
    cell = openpyxl.load_workbook(results.path)["simulation"]["C4"]
    assert (cell.value, cell.data_type) == (code, "s")


def test_a_five_yearly_future_is_filled_by_period(tmp_path):
    rows = clean([*YEARS[:10], 2015, 2020], [*GDP[:10], 3000, 4000], ELEC[:10])
    results = solved(tmp_path, rows, [("ELEC", "=", "lag1.GDP"), ("GDP", "$IP")], {"last actual": 2010})
    assert results.periods[-6:] == ["2015", "2016", "2017", "2018", "2019", "2020"]
    assert path_of(results, "ELEC")[-5:] == approx([3000, 3200, 3400, 3600, 3800])


@pytest.mark.parametrize(("dash", "n"), [("zero", 10), ("Missing", 9)])
def test_dashes(tmp_path, dash, n):
    assert (
        solved(tmp_path, clean(elec=["—", *ELEC[1:]]), [("ELEC", "", "GDP")], {"dash": dash}).equations[0].stats["n"]
        == n
    )


def test_1904_dates_tables_and_hidden_rows(tmp_path):
    months = [date(2019 + n // 12, n % 12 + 1, 1) for n in range(15)]
    rows = case_rows({"Date": months, "GDP": GDP, "ELEC": ELEC})
    path = write_book(
        tmp_path / "a.xlsx",
        {"data": rows, "model": model_rows([("ELEC", "$DL $CA", "GDP", "dum.2019-04", "TREND")])},
        date_1904=True,
    )

    def dress(book):
        book["data"].add_table(openpyxl.worksheet.table.Table(displayName="Series", ref="A1:C16"))
        book["data"].row_dimensions[4].hidden = True
        book["model"].merge_cells("A1:F1")

    results = run_ok(edit(path, dress))
    assert results.periods[:2] == ["2019-01", "2019-02"] and path_of(results, "ELEC") == approx(EXPECTED, rel=1e-8)


def test_year_and_quarter_in_two_columns(tmp_path):
    years = [2001 + n // 4 if n % 4 == 0 else None for n in range(15)]
    rows = case_rows({"Year": years, "Quarter": [n % 4 + 1 for n in range(15)], "GDP": GDP, "ELEC": ELEC})
    results = solved(tmp_path, rows, [("ELEC", "$DL $CA", "GDP", "dum.2001Q4", "TREND")])
    assert results.periods[-1] == "2004Q3" and path_of(results, "ELEC") == approx(EXPECTED, rel=1e-8)


@pytest.mark.parametrize(
    "extra",
    [
        {"id": range(1, 16)},
        {"year": [2001, 2002, 2003] * 5},
        {"time": [5, 90, 12, 33, 47, 8, 61, 70, 2, 15, 19, 88, 41, 36, 3]},
    ],
)
def test_ids_panels_and_durations_are_no_axis(tmp_path, extra):
    numbers = {"name": list("abcdefghijklmno"), "p": [1] * 15, "q": [2] * 15, "r": [3] * 15}
    rows = [["A survey"], [], *case_rows(extra | numbers | {"GDP": GDP, "ELEC": ELEC}), [], ["Source: invented"]]
    results = solved(tmp_path, rows, [("ELEC", "", "GDP")])
    assert results.periods == [] and not results.problems
    assert path_of(results, "ELEC")[10:] == approx(np.polyval(np.polyfit(GDP[:10], ELEC[:10], 1), GDP[10:]))


@pytest.mark.parametrize(
    "footer", [["Total", sum(GDP), 1], [None, sum(GDP), sum(ELEC[:10])], ["Source:", "ministry", "2019 edition"]]
)
def test_units_totals_and_notes_are_no_cases(tmp_path, footer):
    header, *cases = case_rows({"name": list("abcdefghijklmno"), "GDP": GDP, "ELEC": ELEC})
    rows = [["Prepared by", "planning unit"], header, ["-", "bn USD", "TWh"], *cases, footer]
    results = solved(tmp_path, rows, [("ELEC", "", "GDP")])
    assert results.equations[0].coef == approx(np.polyfit(GDP[:10], ELEC[:10], 1)[::-1])
    assert len(results.simulation) == 15


@pytest.mark.parametrize("form", ["xls", "ods"])
def test_other_formats_get_a_new_workbook(tmp_path, form):
    (path,) = convert([make_book(tmp_path, clean(), MODEL)], tmp_path / "old", form)
    before, results = path.read_bytes(), run_ok(path)
    assert results.path == path.with_suffix(".xlsx") and path.read_bytes() == before
    assert sheet_rows(results.path, "simulation")[4][3:18] == approx(EXPECTED, rel=1e-8)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["2019Q4", "Q1 2020", "2020-q2", "3Q20"], ["2019Q4", "2020Q1", "2020Q2", "2020Q3"]),
        (["2011-11", "2011-12", "2012-01"], ["2011-11", "2011-12", "2012-01"]),
        (["2009-10", "2010-11", "2011-12"], ["2009", "2010", "2011"]),
        (
            ["Nov-19", "December 2019", "2020M01", 202002.0, "03/2020"],
            ["2019-11", "2019-12", "2020-01", "2020-02", "2020-03"],
        ),
        (["31/03/2020", "30/06/2020", "30/09/2020"], ["2020Q1", "2020Q2", "2020Q3"]),
        (["01/11/2020", "01/12/2020", "01/01/2021"], ["2020-11", "2020-12", "2021-01"]),
        (["12/30/2020", "12/31/2020", "1/1/2021"], ["2020-12-30", "2020-12-31", "2021-01-01"]),
        (["28 Feb 2020", "2020-02-29", "Mar 1, 2020"], ["2020-02-28", "2020-02-29", "2020-03-01"]),
    ],
)
def test_periods(labels, expected):
    assert read_axis(labels)[0].labels == expected


def test_dates_that_read_both_ways_are_refused():
    with pytest.raises(SeeError, match="day first or month first"):
        read_axis(["01/02/2020", "01/03/2020", "01/04/2020"])


def test_weekdays_leave_holes(tmp_path):
    days = [day for n in range(21) if (day := date(2024, 1, 1) + timedelta(n)).weekday() < 5]
    fit = solved(tmp_path, case_rows({"Date": days, "GDP": GDP}), [("GDP", "", "lag1.GDP")]).equations[0]
    assert fit.stats["n"] == 12


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["\xa012.5 ", "−3", "4 %", "(7)", "1e3", "５", "€ 2.5", "'8"], [12.5, -3, 0.04, -7, 1000, 5, 2.5, 8]),
        (["12,000", "1,234,567"], [12000, 1234567]),
        (["12,000", "950.5"], [12000, 950.5]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["12,345", "12,5"], [12.345, 12.5]),
        ([11900.0, "12,000", 12300.0], [11900, 12000, 12300]),
        ([11.9, "12.125", 12.3], [11.9, 12.125, 12.3]),
        (["0.125", "0,125"], [0.125, 0.125]),
        (["1,23,456", "1'234.5", "1 234"], [123456, 1234.5, 1234]),
        (["12,000", "13,000"], None),
        (["1.234"], None),
        (["1,2,3"], None),
        (["inf"], None),
        (["1e999"], None),
        (["5-6"], None),
    ],
)
def test_typed_numbers(cells, expected):
    values, faults = read_numbers(cells, None, "")
    if expected is None:
        assert len(faults) == len(cells) and np.isnan(values).all()
    else:
        assert not faults and list(values) == approx(expected)
