"""The guards against misreading catch what they should, and let ordinary workbooks through."""

import datetime as dt

import numpy as np
import openpyxl
import pytest

import see_addin
from see_addin.books.xlsx import FileBook
from see_addin.cells import Area
from see_addin.cli import main
from see_addin.job import graph
from tests.office import convert

Y = list(range(2010, 2026))
G = [100 + 5 * i + i * 7 % 3 for i in range(16)]
E = [20 + 0.5 * g + i * 5 % 4 * 0.3 for i, g in enumerate(G[:12])]
A = [["Code", *Y], ["GDP", *G], ["ELEC", *E]]
GE = list(zip(G, E + [None] * 4))
YQ = [(y, q) for y in range(2018, 2022) for q in (1, 2, 3, 4)]
Q = [f"{y}Q{q}" for y, q in YQ]
M = [["ELEC", "", "GDP"]]
C = [["name", "x", "y"]] + [[f"P{i}", i + 1, 2 * i + i * 7 % 5 / 3] for i in range(12)]
CM = [["y", "", "x"]]


def make(path, data, model, **sheets):
    book = openpyxl.Workbook()
    for name, rows in dict(data=data, model=[["Y", "Option Type", "X1", "X2", "X3"], *model], **sheets).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit(path, sheet, **cells):
    book = openpyxl.load_workbook(path)
    for cell, value in cells.items():
        book[sheet][cell] = value
    book.save(path)


@pytest.fixture
def p(tmp_path):
    return tmp_path / "b.xlsx"


def sideways(head, labels):
    return [[*head, "GDP", "ELEC"]] + [[*label, *values] for label, values in zip(labels, GE)]


SECOND = {
    "five_yearly": A + [[], ["Assumptions", 2015, 2020, 2025], ["LOSS", 0.15, 0.1, 0.05]],
    "two_periods": A + [[], ["Code", 2020, 2025], ["LOSS", 0.1, 0.05]],
    "past_horizon": A + [[], ["Targets", 2026, 2027, 2028], ["LOSS", 0.15, 0.1, 0.05]],
    "annual_under_quarterly": [
        ["Code", *Q],
        *A[1:],
        [],
        ["Code", 2018, 2019, 2020, 2021],
        ["LOSS", 0.2, 0.15, 0.1, 0.05],
    ],
    "quarterly_under_annual": A + [[], ["Code", *Q], ["LOSS", *[0.2 - i / 100 for i in range(16)]]],
    "sideways": [["Year", "GDP", "ELEC", None, "Target year", "LOSS"]]
    + [[y, *v, None, *([2015 + 5 * i, 0.15 - 0.05 * i] if i < 3 else [])] for i, (y, v) in enumerate(zip(Y, GE))],
}


@pytest.mark.parametrize("kind", SECOND)
def test_second_table_is_refused(p, kind):
    results = see_addin.run(make(p, SECOND[kind], M + [["LOSS", "$IP"], ["GEN", "=", "ELEC/(1-LOSS)"]]))
    assert not results.ok and "second time axis" in results.problems[0].cause


@pytest.mark.parametrize("level,other", [("Total", "Partial"), ("Max", None)])
def test_real_cases_are_kept(p, level, other):
    data = [[*C[0], "outage"]] + [[*row, other if i % 3 else level] for i, row in enumerate(C[1:])]
    assert see_addin.run(make(p, data, CM)).equations[0].stats["n"] == 12


def total(label, rows):
    return [label, sum(r[1] for r in rows), sum(r[2] for r in rows)]


@pytest.mark.parametrize(
    "data",
    [
        C[:7] + [total("North Total", C[1:7])] + C[7:] + [total("South Total", C[7:]), total("Grand Total", C[1:])],
        C + [["Total sample", 78, round(total("", C[1:])[2])]],
        C + [["Avg", 6.5, total("", C[1:])[2] / 12]],
    ],
    ids=["excel_subtotals", "rounded", "avg"],
)
def test_totals_are_no_cases(p, data):
    results = see_addin.run(make(p, data, CM))
    assert results.equations[0].stats["n"] == 12


@pytest.mark.parametrize(
    "data",
    [
        [["No.", *range(1, 17)], ["Year", *Y], *A[1:]],
        sideways(["Year", "Month", "Day"], [(2020, 1, d) for d in range(1, 17)]),
    ],
    ids=["index_row", "year_month_day"],
)
def test_counter_is_not_the_axis(p, data):
    results = see_addin.run(make(p, data, M))
    assert results.periods[0] in ("2010", "2020-01-01") and len(results.periods) == 16


def test_reference_to_r2_after_a_note_beside_check(p):
    see_addin.run(make(p, A, M, mine=[["=model!H2"]]))
    edit(p, "model", V2="my note")
    see_addin.run(p)
    book = openpyxl.load_workbook(p)
    assert book["model"][book["mine"]["A1"].value.split("!")[1]].value == pytest.approx(
        np.corrcoef(G[:12], E)[0, 1] ** 2
    )


ORDINARY = {
    "date_year_quarter": sideways(["Date", "Year", "Quarter"], [(dt.datetime(y, 3 * q, 1), y, q) for y, q in YQ]),
    "date_and_label": sideways(["Date", "Label"], [(dt.datetime(y, 3 * q, 1), f"{y}Q{q}") for y, q in YQ]),
    "year_and_buddhist": sideways(["Year", "BE"], [(y, y + 543) for y in Y]),
    "year_ending": [A[0], ["Year ending", *[dt.datetime(y, 12, 31) for y in Y]], *A[1:]],
    "peak_day": [A[0], ["PEAKDAY", *[dt.datetime(y, 7, 3 + y % 9) for y in Y]], *A[1:]],
    "unnamed_sum": [A[0], [None, *[2000 + 13 * i for i in range(16)]], *A[1:]],
    "forecast_prefix": [["Code", *Y[:12], *[f"Forecast {y}" for y in Y[12:]]], *A[1:]],
    "four_title_cells": [["Country", "Thailand", "Source", "EGAT"], [], ["Year", *Y], *A[1:]],
    "q_for_quantity": sideways(
        ["Year", "Q"], zip(Y, [2.5, 2.8, 3.0, 3.3, 3.4, 3.7, 4.0, 4.2, 4.3, 4.6, 4.9, 5.1] + [None] * 4)
    ),
    "co2_factor": [["Code", "CO2 factor", *Y], ["GDP", None, *G], ["ELEC", 0.5, *E]],
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_same_as_a_clean_file(p, kind):
    results = see_addin.run(make(p, ORDINARY[kind], M))
    assert results.ok and results.simulation.ELEC.iloc[-1] == pytest.approx(np.polyval(np.polyfit(G[:12], E, 1), G[-1]))


def test_folder_output_spares_another_workbook(tmp_path):
    source = make(tmp_path / "b.xlsx", A, M)
    convert([source], tmp_path, "ods")
    make(source, [["precious"]], [])
    main(["run", str(tmp_path / "b.ods"), "-o", str(tmp_path)])
    assert openpyxl.load_workbook(source)["data"]["A1"].value == "precious"


@pytest.mark.parametrize("out", ["out", "newdir/", "o.csv"])
def test_no_false_lock_warning(p, out, capsys):
    main(["run", str(make(p, A, M)), "-o", f"{p.parent}/{out}"])
    assert "open in Excel" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "out,report", [("o.xlsx", "new/j.json"), ("n" * 300 + ".xlsx", "j.json")], ids=["folder", "long"]
)
def test_json_is_written(p, out, report):
    main(["run", str(make(p, A, M)), "-o", str(p.parent / out), "--json", str(p.parent / report)])
    assert (p.parent / report).exists()


def test_graph_obeys_dash(p):
    see_addin.run(make(p, A + [["SOLAR", "-", "-", *G[2:]]], M, settings=[["dash", "zero"]]))
    book = FileBook.open(p)
    graph(book, "data", [Area(3, 0, 4, 1)])
    book.save(p)
    rows = openpyxl.load_workbook(p, data_only=True)["see.graph"].values
    assert next(row for row in rows if row[0] == "SOLAR")[1] == 0
