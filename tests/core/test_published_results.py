"""Certified and published results, through workbooks."""

import json

import numpy as np
import pytest
from pytest import approx

from tests.workbooks import DATA, case_rows, errors_of, path_of, read_csv, series_rows, sheet_rows, solved

NIST = json.loads((DATA / "nist/certified.json").read_text())
KLEIN = json.loads((DATA / "klein/coefficients.json").read_text())
GASOLINE = json.loads((DATA / "us_gasoline.json").read_text())


@pytest.mark.parametrize("name", NIST)
def test_nist_digits(tmp_path, name):
    certified = NIST[name]
    terms = [term for term in certified["terms"] if term != "1"]
    options = "" if "1" in certified["terms"] else "$NC"
    fit = solved(tmp_path, case_rows(read_csv(DATA / f"nist/{name}.csv")), [("y", options, *terms)]).equations[0]
    assert fit.coef == approx(np.array(certified["coef"], float), rel=1e-7 if name == "Filip" else 1e-13, abs=0)
    assert fit.stats["r2"] == approx(float(certified["r2"]), rel=1e-9)
    if float(certified["resid_sd"]) == 0:
        assert fit.se == [None] * len(fit.coef) and "exact" in fit.check
    else:
        assert fit.se == approx(np.array(certified["se"], float), rel=1e-6, abs=0)
        assert fit.stats["sd"] == approx(float(certified["resid_sd"]), rel=1e-7)


def test_collinear_terms_are_refused_and_named(tmp_path):
    data = case_rows(read_csv(DATA / "nist/Longley.csv"))
    (error,) = errors_of(tmp_path, data, [("y", "", "x1", "x2", "x3", "x4", "x2/3 + 0.1*x4")])
    assert error.startswith("model!H4: x2, x4 and x2/3 + 0.1*x4 are collinear")


def klein(tmp_path, method, settings):
    table = read_csv(DATA / "klein/klein.csv")
    options = "$IV(G, T, Wg, A, lag1.P, lag1.K, lag1.X)" if method == "tsls" else "$LS"
    model = [
        ("K", "=", "lag1.K + I"),
        ("C", options, "P", "lag1.P", "W"),
        ("P", "=", "X - T - Wp"),
        ("I", options, "P", "lag1.P", "lag1.K"),
        ("W", "=", "Wp + Wg"),
        ("Wp", options, "X", "lag1.X", "A"),
        ("X", "=", "C + I + G"),
    ]
    return solved(tmp_path, series_rows(table.pop("year"), table), model, settings)


@pytest.mark.parametrize("mode", ["dynamic", "static"])
@pytest.mark.parametrize("method", ["ols", "tsls"])
def test_klein(tmp_path, method, mode):
    results = klein(tmp_path, method, {"simulate from": 1921, "mode": mode})
    fits = {fit.y: fit for fit in results.equations}
    for name, expected in KLEIN[method].items():
        assert fits[name].coef == approx(expected["coef"], rel=1e-9)
        assert fits[name].se == approx(expected["se_gretl_system"], rel=1e-9)
    paths = read_csv(DATA / f"klein/sim_{method}_{mode}.csv")
    for name in paths.keys() - {"year"}:
        assert path_of(results, name)[1:] == approx(paths[name], abs=1e-8)


def gasoline(tmp_path, *equation):
    table = read_csv(DATA / "us_gasoline.csv")
    return solved(tmp_path, series_rows(table.pop("year"), table), [("G/Pop", *equation)]).equations[0]


def test_gasoline_as_published(tmp_path):
    fit = gasoline(tmp_path, "$DL", "Pg", "Y", "Pnc", "Puc")
    published, gretl = GASOLINE["static"]["published"], GASOLINE["static"]["gretl_2022c"]
    assert fit.coef == approx(published["coef"], abs=6e-6) and fit.se == approx(published["se"], abs=6e-6)
    assert fit.stats["adj_r2"] == approx(published["adj_r2"], abs=5e-5)
    assert fit.stats["f"] == approx(published["F"], abs=0.05)
    assert [fit.stats[key] for key in ("r2", "sd", "dw")] == approx([gretl[key] for key in ("r2", "sigma", "dw")])
    assert "DW 0.60" in fit.check and "Weak (|t| < 1): Pnc" in fit.check and "move together" in fit.check


def test_gasoline_with_a_lag(tmp_path):
    fit, expected = gasoline(tmp_path, "$DL", "Pg", "Y", "lag1.(G/Pop)"), GASOLINE["lagged"]
    assert fit.coef == approx(expected["coef"], rel=1e-9) and fit.se == approx(expected["se"], rel=1e-9)
    for key in ("r2", "adj_r2", "sd", "f", "rss", "df", "dw", "rho", "dh"):
        assert fit.stats[key] == approx(expected[key], rel=1e-9)
    assert "Dh 2.32" in fit.check
    header, row = sheet_rows(tmp_path / "book.xlsx", "model")[2:4]
    shown = dict(zip(header, row))
    for header, key in {"R²": "r2", "Adj R²": "adj_r2", "SD": "sd", "Dh": "dh", "DF": "df", "RSS": "rss"}.items():
        assert shown[header] == approx(expected[key], rel=1e-9)
    assert shown["t-values"] == ", ".join(f"{b / se:.2f}" for b, se in zip(expected["coef"], expected["se"]))
    price = next(row for row in sheet_rows(tmp_path / "book.xlsx", "see.estimates") if row[0] == "Pg")
    _, b, _, lag = expected["coef"]
    assert price[5:7] == approx([b, b / (1 - lag)])


def test_gasoline_with_ar1_errors(tmp_path):
    fit, expected = gasoline(tmp_path, "$DL,$GS", "Pg", "Y"), GASOLINE["ar1"]
    assert fit.stats["rho"] == approx(expected["rho"], abs=1e-7)
    assert fit.stats["rss"] == approx(expected["rss"], rel=1e-10)
    assert fit.coef == approx(expected["coef"], rel=1e-6) and fit.se == approx(expected["se"], rel=1e-6)


REPAIRS = {"AGE": [5.5, 10.1, 3.2, 4.5, 2.5, 8], "BILL": [1200, 900, 450, 750, 200, None]}


@pytest.mark.parametrize("data", [case_rows(REPAIRS), series_rows(range(1, 7), REPAIRS)], ids=["cases", "serial"])
def test_repair_bills(tmp_path, data):
    results = solved(tmp_path, data, [("BILL", "", "AGE")])
    assert results.equations[0].coef == approx([276.377119, 82.097458], abs=1e-6)
    assert results.equations[0].stats["r2"] == approx(0.399631, abs=1e-6)
    assert path_of(results, "BILL")[-1] == approx(933.156780, abs=1e-6)
    assert any(cell == approx(933.156780) for row in sheet_rows(results.path, "simulation") for cell in row)
