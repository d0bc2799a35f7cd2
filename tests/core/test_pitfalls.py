"""Sheets and edits that could give a wrong number or lose a cell without a word.

Where an error would do as well as the right reading, either passes.
"""

import numpy as np
import openpyxl
import pytest

import see_addin
from tests.workbooks import edit, make_book, path_of, run_ok, series_rows, write_book

Y = list(range(2000, 2012))
G = [100.0, 104, 111, 113, 120, 127, 129, 138, 144, 150, 156, 162]
E = [30.0, 32, 33, 35, 36, 39, 38, 42]
P = [50.0, 52, 51, 54, 53, 57, 58, 58, 60, 61, 62, 63]
B = [["ELEC", "", "GDP"]]
DATA = series_rows(Y, {"GDP": G, "ELEC": E, "POP": P})
CASES = [["Name", "GDP", "ELEC"], *([f"c{i}", g, e] for i, (g, e) in enumerate(zip(G, E)))]


def run(t, data, eq=B, **k):
    return see_addin.run(make_book(t, data, eq, **k))


def fit(r):
    return r.to_json()["equations"][0]


def refused_or(r, name, want):
    if r.ok:
        assert np.allclose(path_of(r, name)[: len(want)], want, equal_nan=True)
    else:
        assert all(problem.cell for problem in r.problems)


def pad(v):
    return v + [None] * (12 - len(v))


@pytest.mark.parametrize("corner", ["Year", "TIME", "Product"])
def test_second_axis_below(tmp_path, corner):
    r = run(tmp_path, [["Code", *Y], ["GDP", *G], [], [corner, *Y[2:8]], ["ELEC", *E[2:]]])
    refused_or(r, "ELEC", [np.nan, np.nan, *E[2:]])


def test_second_year_column(tmp_path):
    rows = [[y, g, None, y2, e] for y, g, y2, e in zip(Y, G, pad(Y[2:8]), pad(E[2:]))]
    refused_or(run(tmp_path, [["Year", "GDP", None, "Year", "ELEC"], *rows]), "ELEC", [np.nan, np.nan, *E[2:]])


def test_future_block_below_in_another_order(tmp_path):
    rows = [
        ["Year", "GDP", "POP", "ELEC"],
        *map(list, zip(Y, G, P, E)),
        [],
        ["Year", "POP", "GDP"],
        *map(list, zip(Y[8:], P[8:], G[8:])),
    ]
    refused_or(run(tmp_path, rows), "GDP", G)


def test_future_block_beside_in_another_order(tmp_path):
    rows = [
        ["Code", *Y[:8], None, "Code", *Y[8:]],
        ["GDP", *G[:8], None, "POP", *P[8:]],
        ["POP", *P[:8], None, "GDP", *G[8:]],
        ["ELEC", *E],
    ]
    refused_or(run(tmp_path, rows), "GDP", G)


def test_thousands_after_a_leap(tmp_path):
    refused_or(
        run(tmp_path, series_rows(Y[:6], {"X": [5, 8, 12, "4,819", "9,575"]}), [["X", "$HOLD"]]),
        "X",
        [5, 8, 12, 4819, 9575],
    )


def test_steady_growth_through_a_thousand(tmp_path):
    r = run(
        tmp_path,
        series_rows(Y[:8], {"X": ["800", "950", "1,150", "1,500", "1,900", "2,400", "3,000"]}),
        [["X", "$HOLD"]],
    )
    assert r.ok and path_of(r, "X")[-1] == 3000


@pytest.mark.parametrize("header", ["X2 (price)", "X_2", "X2*", "X"])
def test_term_under_a_dressed_header(tmp_path, header):
    r = see_addin.run(
        write_book(
            tmp_path / "b.xlsx",
            {"data": DATA, "model": [["Y", "Option Type", "X1", header], ["ELEC", "", "GDP", "POP"]]},
        )
    )
    assert "POP" in fit(r)["terms"]


def test_second_option_column(tmp_path):
    r = see_addin.run(
        write_book(
            tmp_path / "b.xlsx",
            {"data": DATA, "model": [["Y", "Type", "Option", "X1"], ["ELEC", "$DL", "$SAMPLE(2002..)", "GDP"]]},
        )
    )
    assert not r.ok or fit(r)["stats"]["n"] == 6


@pytest.mark.parametrize("term", ["dum.2003-2004", "dum.2003-04"])
def test_span_with_a_hyphen(tmp_path, term):
    refused_or(run(tmp_path, DATA, [*B, ["D", "=", term]]), "D", [0, 0, 0, 1, 1, 0])


def test_two_digit_fiscal_years(tmp_path):
    r = run(tmp_path, series_rows([f"FY{y % 100:02}" for y in range(1996, 2008)], {"ELEC": E}), [["ELEC", "$TG"]])
    refused_or(r, "ELEC", E)


def test_fiscal_year_and_month_columns(tmp_path):
    months = ["Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Jan", "Feb", "Mar"]
    rows = [[None if i % 12 else 2021 + i // 12, months[i % 12], i + 1 if i < 24 else None] for i in range(36)]
    refused_or(run(tmp_path, [["Year", "Month", "X"], *rows], [["X", "$HOLD"]]), "X", range(1, 25))


def test_part_year(tmp_path):
    assert run(
        tmp_path, series_rows([2021, 2022, 2023, "2024 (Jan-Jun)", 2025], {"X": [104, 108, 112, 57]}), [["X", "$TG"]]
    ).problems


def test_quarters_typed_with_a_point(tmp_path):
    r = run(tmp_path, series_rows([f"{2018 + i // 4}.{i % 4 + 1}" for i in range(12)], {"ELEC": E}), [["ELEC", "$TL"]])
    refused_or(r, "ELEC", E)


@pytest.mark.parametrize(
    "rows",
    [
        [*CASES, [], ["Mean", np.mean(G[:8]), np.mean(E)], ["Std dev", np.std(G[:8]), np.std(E)]],
        [CASES[0], ["Total", sum(G[:8]), sum(E)], *CASES[1:]],
        [*CASES[:5], ["Subtotal", sum(G[:4]), sum(E[:4])], *CASES[5:]],
    ],
    ids=["mean-sd", "total-first", "subtotal"],
)
def test_summary_rows_are_no_cases(tmp_path, rows):
    r = run(tmp_path, rows)
    assert fit(r)["stats"]["n"] == 8


@pytest.mark.parametrize(
    "sheets",
    [
        {"settings": [["last actual"], [2005]]},
        {"settings": [["last actual", None, "2005"]]},
        {"settings": [["last actual: 2005"]]},
        {"setting": [["last actual", 2005]]},
    ],
    ids=["below", "apart", "one-cell", "sheet-name"],
)
def test_setting_ignored(tmp_path, sheets):
    r = see_addin.run(
        write_book(tmp_path / "b.xlsx", {"data": DATA, "model": [["Y", "Option Type", "X1"], B[0]], **sheets})
    )
    assert r.problems or fit(r)["stats"]["n"] == 6


def rerun(tmp_path, data, eq, change):
    path = make_book(tmp_path, data, eq)
    run_ok(path)
    edit(path, change)
    run_ok(path)
    return openpyxl.load_workbook(path, data_only=True)


def test_pasted_old_statistics_survive(tmp_path):
    def change(b):
        b["model"]["I10"] = b["model"]["I4"].value
        b["model"]["E4"] = "POP"

    book = rerun(tmp_path, DATA, B, change)
    assert any(s["I10"].value for s in book if s.title.startswith("model"))


def test_reference_to_growth_after_a_longer_horizon(tmp_path):
    def change(b):
        assert b["simulation"]["R3"].value == "Forecast growth"
        b.create_sheet("mine")["A1"] = "=simulation!R5"
        for i in range(4):
            b["data"].cell(3, 16 + i).value = 2012 + i

    value = rerun(tmp_path, DATA, [*B, ["GDP", "$TG(4%)"]], change)["simulation"]["R5"].value
    assert 0.03 < value < 0.04
    book = openpyxl.load_workbook(run_ok(tmp_path / "book.xlsx").path, data_only=True)
    assert [cell.value for cell in book["simulation"][3]][17:] == ["Forecast growth", None, 2012, 2013, 2014, 2015]


def test_reference_to_a_prediction(tmp_path):
    def change(b):
        assert b["simulation"]["D1"].value == "ELEC predicted"
        b.create_sheet("mine")["A1"] = "=simulation!D2"
        b["model"]["B5"], b["model"]["C5"], b["model"]["D5"] = "R", "$EQ", "ELEC/GDP"

    assert rerun(tmp_path, CASES, B, change)["simulation"]["D1"].value == "ELEC predicted"


def test_reference_after_headers_were_reworded(tmp_path):
    def change(b):
        b["simulation"]["P3"], b["simulation"]["R3"] = "Eq.", "CAGR"
        b.create_sheet("mine")["A1"] = "=simulation!O5"
        b["data"].insert_rows(4)
        b["data"]["C4"], b["data"]["O4"] = "NEW", 7

    assert rerun(tmp_path, DATA, B, change)["simulation"]["C5"].value == "ELEC"


def test_reference_to_r2_after_a_note_far_below(tmp_path):
    def change(b):
        b["model"]["H20"] = "my note"
        b.create_sheet("mine")["A1"] = "=model!I4"

    assert rerun(tmp_path, DATA, B, change)["model"]["I3"].value == "R²"


def test_chained_comparison(tmp_path):
    r = run(tmp_path, DATA, [["ELEC", "$WHERE(2002<=TIME<=2006)", "GDP"]])
    assert not r.ok or fit(r)["stats"]["n"] == 5


def test_zeros_to_the_horizon(tmp_path):
    assert run(tmp_path, series_rows(Y, {"GDP": G, "ELEC": E + [0] * 4})).problems


def test_repeated_years_are_an_error(tmp_path):
    rows = list(map(list, zip(Y, G, pad(E))))
    assert not run(tmp_path, [["Year", "GDP", "ELEC"], *rows[:5], *rows[3:]]).ok


@pytest.mark.parametrize("head", [("Year", "Qtr"), ("Quarter", "Year")])
def test_year_and_season_columns(tmp_path, head):
    rows = [
        [*([2018 + i // 4, f"Q{i % 4 + 1}"][:: 1 if head[0] == "Year" else -1]), G[i], pad(E)[i]] for i in range(12)
    ]
    r = run(tmp_path, [[*head, "GDP", "ELEC"], *rows])
    assert len(r.to_json()["periods"]) == 12


def test_ids_headed_code(tmp_path):
    assert not run(
        tmp_path, [["Code", "GDP", "ELEC"], *([101 + i, g, e] for i, (g, e) in enumerate(zip(G, E)))]
    ).to_json()["periods"]


def test_loop_fills_history(tmp_path):
    r = run(tmp_path, DATA, [*B, ["P", "=", "SQRT(Q-20)"], ["Q", "=", "ELEC*2-P"]])
    assert path_of(r, "P")[0] == pytest.approx((-1 + (1 + 4 * 40) ** 0.5) / 2)


def test_ca_when_the_driver_ends_first(tmp_path):
    r = run(
        tmp_path, series_rows(Y, {"GDP": G[:6], "ELEC": E[:7] + [48]}), [["ELEC", "$CA", "GDP"], ["GDP", "$TG(4%)"]]
    )
    g, b = path_of(r, "GDP"), fit(r)["coef"][1]
    assert path_of(r, "ELEC")[8] == pytest.approx(48 + b * (g[8] - g[7]))


def test_ca_step_as_series_or_dummy(tmp_path):
    data = series_rows(Y, {"GDP": G, "ELEC": E, "S": [0] * 7 + [1] * 5})
    a, b = (path_of(run(tmp_path, data, [["ELEC", "$CA", "GDP", x]]), "ELEC") for x in ("S", "dum.2007.."))
    assert np.allclose(a, b)


def test_dl_logs_twice(tmp_path):
    a, b = (
        fit(run(tmp_path, DATA, [["ELEC", "$DL", x]]))["coef"]
        for x in ("IF(GDP>110,LN(GDP),LN(110))", "MAX(LN(GDP),LN(110))")
    )
    assert np.allclose(a, b)


def test_dl_slope_dummy(tmp_path):
    assert run(
        tmp_path, series_rows(Y, {"GDP": G, "ELEC": E, "S": [0] * 4 + [1] * 8}), [["ELEC", "$DL", "GDP", "S*LN(GDP)"]]
    ).ok


def test_growth_and_share_columns_after_the_axis(tmp_path):
    assert run(
        tmp_path,
        [["TWh", *Y[:8], 2007, "2000-07", 2007], ["GDP", *G[:8], 0.03, 0.04, 0.2], ["ELEC", *E, 0.03, 0.04, 0.2]],
    ).ok


def test_leftovers_after_deleting_statistics_columns(tmp_path):
    book = rerun(tmp_path, DATA, B, lambda b: b["model"].delete_cols(11, 12))
    assert [c.value for c in book["model"][3]].count("Equation") == 1


def test_where_with_blanks_warns(tmp_path):
    assert run(
        tmp_path,
        series_rows(Y, {"GDP": G, "ELEC": E, "Z": [1, 1, 1, None, 1, 1, 1, 1]}),
        [["ELEC", "$WHERE(Z>0)", "GDP"]],
    ).problems


def test_bare_rate(tmp_path):
    assert run(tmp_path, DATA, [["ELEC", "$TG(0.2)"]]).problems


def test_a_rating_named_average_is_a_case(tmp_path):
    ratings = ["Good", "Poor"] * 3 + ["Good", "Average"]
    assert fit(run(tmp_path, [["Rating", "GDP", "ELEC"], *map(list, zip(ratings, G, E))]))["stats"]["n"] == 8


def test_a_longer_horizon_stays_tidy_if_only_periods_are_referred_to(tmp_path):
    def change(b):
        b.create_sheet("mine")["A1"] = "=SUM(simulation!D5:O5)"
        b["data"]["P3"] = 2012

    assert [c.value for c in rerun(tmp_path, DATA, [*B, ["GDP", "$TG(4%)"]], change)["simulation"][3]][14:17] == [
        2011,
        2012,
        "Equation",
    ]
