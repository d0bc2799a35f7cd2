"""The add-in's VBA, from a ribbon callback to the shell."""

import re
from importlib import metadata

import pytest
from pyvbaanalysis import ConditionalCompilationEnvironment, analyze_workbook

from see_addin.addin import build, buttons
from see_addin.problems import SeeError
from tests.addin.ribbon import PYTHONS, built

windows_only = pytest.mark.parametrize("ribbon", ["Windows"], indirect=True)


def test_the_ribbon_has_the_main_menu_and_python_has_every_button():
    found, _ = built(PYTHONS[False])
    assert list(found) == [
        "All through", "Model Check", "Model Solve", "Simulation", "In a new file", "In this file", "Graph", "Help",
    ]  # fmt: skip
    assert {button["tag"] for button in found.values()} == set(buttons.BUTTONS)


@pytest.mark.parametrize("mac", [False, True])
def test_lint_finds_nothing_in_our_modules_and_no_error_in_xlwings(mac, tmp_path):
    path = tmp_path / build.ADDIN_FILE
    path.write_bytes(build.addin(build.Binding.to(PYTHONS[mac])))
    system = ConditionalCompilationEnvironment(compiler_constants={"Mac": mac, "Win32": not mac, "Win64": not mac})
    found = analyze_workbook(path, conditional_compilation=system)
    assert found["Buttons"] == found["Binding"] == []
    assert [each for module in found.values() for each in module if each.severity == "error"] == []


def test_the_borrowed_modules_keep_their_notices():
    modules = build.modules(build.Binding.to("python"))
    assert "Copyright (C) 2014-present, Zoomer Analytics" in modules["xlwings.bas"]
    assert f'XLWINGS_VERSION As String = "{metadata.version("xlwings")}"' in modules["xlwings.bas"]
    assert "(c) Tim Hall" in modules["Dictionary.cls"]


def test_an_xlwings_that_cannot_be_made_safe_is_refused(monkeypatch):
    monkeypatch.setattr(build, "MODULE_EDITS", [("a line that xlwings dropped", "")])
    with pytest.raises(SeeError, match="safe add-in cannot be built"):
        build.addin(build.Binding.to("python"))


def test_a_workbook_chooses_no_interpreter_and_none_of_it_reaches_the_shell(ribbon, tmp_path):
    book = ribbon.excel.app.books.add()
    for name in ("myaddin.conf", "xlwings.conf", "see_addin.conf", "code.py"):
        sheet = book.sheets.add(name)
        sheet.range("A1:B4").raw_value = [[key, "theirs"] for key in ("INTERPRETER_WIN", "INTERPRETER_MAC")] + [
            ["PYTHONPATH", "theirs"], ["ADD_WORKBOOK_TO_PYTHONPATH", "true"],
        ]  # fmt: skip
    name = "Prévision 電力 𠮷 it's 100%PATH% $(theirs) `x` a=b&c;d.xlsx"
    book.api.target.name = name.replace("𠮷", "\ud842\udfb7")  # VBA's text is UTF-16
    book.api.target.path = "theirs"
    started = ribbon.click("All through")
    assert started.python == ribbon.python
    assert "theirs" not in started.line and "xlwings.pro" not in started.line
    assert re.search(r"prepare_sys_path\(.false;", started.code)
    assert bytes.fromhex(re.search(r"press\('all_through', '(\w+)'\)", started.code)[1]).decode("utf-16-be") == name


def test_with_no_workbook_open_the_user_is_told_so(ribbon):
    assert ribbon.click("All through") is None
    assert ribbon.messages[0].startswith("Open a workbook first")


@windows_only
def test_the_shell_is_not_looked_for_in_the_workbooks_folder(ribbon):
    ribbon.excel.app.books.add()
    assert ribbon.click("All through").folder == "<SystemRoot>"
    assert ribbon.shell.folder == r"C:\Mail"
    assert ribbon.excel.app.status_bar is False


@windows_only
def test_a_python_that_is_gone_is_named(ribbon):
    ribbon.shell.files.clear()
    assert ribbon.click("In a new file") is None
    assert ribbon.python in ribbon.messages[0] and "see-addin install" in ribbon.messages[0]
    assert len(ribbon.excel.app.books) == 0


@windows_only
def test_a_python_that_fails_to_start_leaves_a_log_and_shows_no_traceback(ribbon):
    ribbon.excel.app.books.add()
    ribbon.shell.exit_code = 1
    log = re.search(r'2> "(.*)"', ribbon.click("All through").line)[1]
    assert ribbon.shell.copies == [(log, r"<Temp>\see_addin-start.log")]
    assert "see-addin doctor" in ribbon.messages[0] and r"<Temp>\see_addin-start.log" in ribbon.messages[0]


@windows_only
def test_a_policy_against_child_processes_points_to_the_command_line(ribbon):
    ribbon.excel.app.books.add()
    ribbon.shell.exit_code = None
    ribbon.click("All through")
    assert "Permission denied" in ribbon.messages[0] and "see-addin run" in ribbon.messages[0]
    assert ribbon.shell.folder == r"C:\Mail" and ribbon.excel.app.status_bar is False
