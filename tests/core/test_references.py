import pytest

from see_addin.references import areas_named, calls, mover, names_used, renamer, sheets_named, table_columns_named


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("SUM(data!A1:data!B2,DATA!$C:$C)", "SUM('Bob''s'!A1:'Bob''s'!B2,'Bob''s'!$C:$C)"),
        ("'data'!A1+mydata!A1+my.data!A1+'my data'!A1", "'Bob''s'!A1+mydata!A1+my.data!A1+'my data'!A1"),
        ('"data!A1"&"""data!"&[1]data!A1&\'[1]data\'!A1', '"data!A1"&"""data!"&[1]data!A1&\'[1]data\'!A1'),
        ("SUM(first:data!A1)", "SUM('first:Bob''s'!A1)"),
        ("T[it'[s]+data!A1", "T[it'[s]+'Bob''s'!A1"),
        ("1+gone!$A$1:B2*2", "1+#REF!*2"),
        ("電力!A1", "power!A1"),
    ],
)
def test_renaming(before, after):
    assert renamer({"Data": "Bob's", "gone": None, "電力": "power"})(before) == after


def test_sheets_named():
    assert sheets_named("""'It''s'!A1+Data!B2&"other!A1"+[2]far!A1""") == {"it's", "data"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ("SUM(A:B,1:2,$C:$C,Z9:AZ9)*5%", "SUM(B:C,3:4,$C:$C,AA11:BA11)*5%"),
        ("""LOG10(A1)&"A1"&'Q1 A1'!A1&Sheet1!A1""", """LOG10(B3)&"A1"&'Q1 A1'!B3&Sheet1!B3"""),
        ("T1x[[#This Row],[CO2]]+rate_A1+1E5+A1.x", "T1x[[#This Row],[CO2]]+rate_A1+1E5+A1.x"),
    ],
)
def test_moving_two_rows_down_and_a_column_right(before, after):
    assert mover(before)(2, 1) == after


@pytest.mark.parametrize(
    ("formula", "found"),
    [
        ("D4/$D$5", ["own D4:D4", "own D5:D5"]),
        ("SUM(B2:$C$9,'It''s'!E:F,電力!3:3)", ["own B2:C9", "It's E1:F1048576", "電力 A3:XFD3"]),
        ("""LOG10(2)&"A1"&rate_A1&1E5&T1x[CO2]&[1]far!A1&'Q1 A1'!rate""", []),
    ],
)
def test_areas_named(formula, found):
    assert [f"{sheet} {area}" for sheet, area in areas_named(formula, "own")] == found


@pytest.mark.parametrize(
    ("formula", "found"),
    [
        ("T[[#This Row],[GDP]]/[@POP]+[@[Real '[GDP']]]", [("T", ["GDP"]), ("", ["POP"]), ("", ["Real [GDP]"])]),
        ("SUM(T[[#This Row],[RES]:[IND]],U[#All])", [("T", ["RES", "IND"]), ("U", [])]),
        (""""[GDP]"&[1]far!A1&'[2]far away'!A1""", []),
    ],
)
def test_table_columns_named(formula, found):
    assert list(table_columns_named(formula)) == found


def test_an_address_without_dollars_floats():
    found = [str(area) for _, area in areas_named("$AB$12+AB$12+$AB12", "own", floating=True)]
    assert found == ["AB12:AB12", "A12:XFD12", "AB1:AB1048576"]


def test_names_used():
    formula = """SUM(rate_A1,$B$2:C3,data!D4,E:E)*1.5E3&"text"&'It''s'!電力&T[GDP]&[1]far!away&own!x"""
    assert names_used(formula) == [("", "rate_A1"), ("It's", "電力"), ("own", "x")]


def test_calls():
    formula = """offset('a,(b'!A1, MAX({1,2}),OFFSET(T[[x],[y]],,1))&"OFFSET(A1)"&MYOFFSET(1)"""
    assert list(calls(formula, "OFFSET")) == [
        ["T[[x],[y]]", "", "1"],
        ["'a,(b'!A1", "MAX({1,2})", "OFFSET(T[[x],[y]],,1)"],
    ]
