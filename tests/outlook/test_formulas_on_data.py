"""A scenario cannot recalculate the user's Excel formulas, so one that should have followed it is named."""

import numpy as np
import pytest

import see_addin
from see_addin.cells import column_letters
from see_addin.job import run_book
from tests.books.fake_excel import FakeExcel
from tests.outlook.models import HEADER, paths
from tests.workbooks import Formula, case_rows, make_book, messages, run_ok, series_rows

YEARS = list(range(2001, 2016))
GDP = [100 + 3.0 * year + year % 3 for year in range(15)]
RES = [gdp / 5 + year % 2 for year, gdp in enumerate(GDP[:10])]
MODEL = [("RES", "$DL", "PC"), ("IND", "=", "GDP / 2")]


def filled(pattern, values):
    """A formula filled across; {0} is its column and {1} the one before."""
    return [Formula(pattern.format(*map(column_letters, (3 + t, 2 + t))), value) for t, value in enumerate(values)]


def book(folder, formula="={0}4/{0}5", changes=(("GDP", 1.5),), model=MODEL, **sheets):
    """GDP is in row 4, POP in row 5 and PC in row 6. The first forecast is in column N."""
    data = {"GDP": GDP, "POP": [10] * 15, "PC": filled(formula, [gdp / 10 for gdp in GDP]), "RES": RES}
    rows = [["High", name, "multiply", None, None, factor] for name, factor in changes]
    return make_book(folder, series_rows(YEARS, data), model, scenarios=[HEADER, *rows], **sheets)


@pytest.mark.parametrize("changed", ["GDP", "POP"])
@pytest.mark.parametrize("formula", ["={0}4/{0}5", "=SUM({0}$4:{0}$5)/10-1", "='my sums'!{0}2"])
def test_a_formula_of_what_changes_is_an_error(tmp_path, formula, changed):
    sums = [[None] * 3 + filled(text, GDP) for text in ("=Data!{0}4/Data!{0}5", "={0}1")]
    results = see_addin.run(book(tmp_path, formula, [(changed, 1.5)], **{"my sums": sums}))
    (error,) = messages(results, "error")
    assert error.startswith("data!N6: PC is an Excel formula of something that High changes")
    assert not messages(results, "warning")


def roundabout(folder, formula, changed):
    """The sheet calc has GDP in row 1, constants in row 2 and both as a table; lists has only constants."""

    def finish(workbook):
        workbook.define_name("Output", "=data!$D$4:$R$4")
        workbook.define_name("tenth", "=output/10")
        workbook.define_name("above", "=data!A$4")
        workbook.define_name("hidden", "=data!$D$5:$R$5")
        workbook.define_name("data!hidden", "=data!$D$4:$R$4")
        workbook.define_name("calc!own", "=data!$D$4:$R$4")
        workbook.define_name("loop", "=loop+data!$N$4")
        workbook.define_name("growing", "=OFFSET(data!$D$4,0,0,1,15)")
        calc = workbook.get_worksheet_by_name("calc")
        calc.add_table("A4:B5", {"name": "Sums", "columns": [{"header": "Fixed"}, {"header": "Linked"}]})

    calc = [[None] * 3 + filled("=data!{0}4", GDP), [1] * 18, [], [], [1, Formula("=data!N4", GDP[10])]]
    return book(folder, formula, [(changed, 1.5)], finish=finish, calc=calc, lists=[["lists", "calc"], [1] * 18])


@pytest.mark.parametrize(
    "formula",
    [
        "=OUTPUT/10",
        "=tenth",
        "=above/10",
        "=hidden/10",
        "=calc!own/10",
        "=loop",
        "=INDEX(growing,COLUMN()-3)/10",
        "=OFFSET($C$4,0,COLUMN()-3)/10",
        "=OFFSET(calc!{0}2,-1,0)/10",
        """=INDIRECT("'"&lists!$B$1&"'!{0}1")/10""",
        "=SUM(Sums[Linked])/10",
        "=VLOOKUP(1,Sums,2)/10",
    ],
)
def test_names_tables_and_calculated_addresses_are_followed(tmp_path, formula):
    (error,) = messages(see_addin.run(roundabout(tmp_path, formula, "GDP")), "error")
    assert error.startswith("data!N6: PC is an Excel formula of something that High changes")
    assert not messages(see_addin.run(roundabout(tmp_path, formula, "POP")), "error")


def test_an_address_that_could_be_anywhere_is_an_error(tmp_path):
    (error,) = messages(see_addin.run(book(tmp_path, "=INDIRECT(ADDRESS(4,COLUMN()))/10")), "error")
    assert error.startswith("data!N6: PC is an Excel formula")


@pytest.mark.parametrize(
    "formula",
    ["=OFFSET(lists!{0}1,$A$2,0)", '=INDIRECT("lists!{0}2")', '=INDIRECT(lists!$A$1&"!{0}2")', "=SUM(Sums[Fixed])"],
)
def test_a_roundabout_way_to_constants_passes(tmp_path, formula):
    assert not run_ok(roundabout(tmp_path, formula, "GDP")).problems


def test_the_same_from_the_button(tmp_path):
    excel = FakeExcel()
    (error,) = messages(run_book(excel.adapter(excel.open(book(tmp_path))), "run"), "error")
    assert error.startswith("data!N6: PC is an Excel formula")


def test_a_column_of_an_excel_table(tmp_path):
    per_head = [Formula("=T[[#This Row],[GDP]]/10", gdp / 10) for gdp in GDP]
    data = case_rows({"Year": YEARS, "GDP": GDP, "PC": per_head, "RES": RES + [None] * 5})
    path = make_book(tmp_path, data, MODEL, scenarios=[HEADER, ["High", "GDP", "multiply", None, None, 1.5]])
    assert messages(see_addin.run(path), "error")[0].startswith("data!C12: PC is an Excel formula")


def test_with_an_identity_it_follows(tmp_path):
    results = run_ok(book(tmp_path, model=[*MODEL, ("PC", "=", "GDP / POP")]))
    slope = np.polyfit(np.log(GDP[:10]), np.log(RES), 1)[0]
    assert paths(results, "High")["RES"][10:] == pytest.approx(paths(results)["RES"][10:] * 1.5**slope)
    assert not results.problems


@pytest.mark.parametrize(
    ("formula", "changes"),
    [
        ("={0}4/{0}5", [("GDP", 1.5), ("PC", 1.2)]),
        ("=$M$4/{0}5*1.1", [("GDP", 1.5)]),
        ("={1}6*1.03", [("PC", 1.5)]),
        ("={0}5*2", [("GDP", 1.5)]),
    ],
    ids=["changed itself", "reads history", "reads itself", "reads another"],
)
def test_other_formulas_pass_without_a_word(tmp_path, formula, changes):
    assert not run_ok(book(tmp_path, formula, changes)).problems


def test_a_series_that_the_model_does_not_use_gets_a_warning(tmp_path):
    (warning,) = messages(run_ok(book(tmp_path, model=[("RES", "$DL", "GDP")])), "warning")
    assert warning.startswith("data!N6: PC is an Excel formula")
