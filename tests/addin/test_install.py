"""Install, uninstall and doctor, in the folder layouts of Windows and macOS."""

import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from see_addin.addin import build, doctor, places
from see_addin.addin.install import install, uninstall
from see_addin.problems import SeeError

INSTALLED = {
    "Windows": ["AppData/Roaming/Microsoft/Excel/XLSTART/see_addin.xlam"],
    "macOS": [
        "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel/see_addin.xlam",
        "Library/Application Scripts/com.microsoft.Excel/see_addin.applescript",
    ],
}


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=INSTALLED)
def computer(request, tmp_path, monkeypatch):
    """An account with spaces and accents in its name, on a computer that has Excel."""
    home = tmp_path / "José Nguyễn"
    (home / "Applications/Microsoft Excel.app").mkdir(parents=True)
    registry = {("classes", r"Excel.Application\CLSID", ""): "{00024500}"}

    def query(key, name):
        if (*key, name) not in registry:
            raise FileNotFoundError
        return registry[*key, name], 4

    winreg = SimpleNamespace(HKEY_CLASSES_ROOT="classes", HKEY_CURRENT_USER="user", HKEY_LOCAL_MACHINE="machine")
    winreg.OpenKey, winreg.QueryValueEx = lambda *key: nullcontext(key), query
    monkeypatch.setattr(doctor, "importlib", SimpleNamespace(import_module={"winreg": winreg}.get))
    monkeypatch.setattr(places, "system", lambda: request.param)
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.setenv("APPDATA", str(home / "AppData/Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(home / "AppData/Local"))
    missing = set()
    monkeypatch.setattr(doctor.metadata, "distributions", lambda name: [name not in missing])
    return SimpleNamespace(home=home, system=request.param, registry=registry, missing=missing)


def test_install_binds_this_python_and_uninstall_takes_away_only_ours(computer, monkeypatch):
    python = str(computer.home / ("très long " * 20) / 'an "env"' / "python")
    monkeypatch.setattr(sys, "executable", python)
    addin = computer.home / INSTALLED[computer.system][0]
    install()
    said = install()  # over the first
    assert str(addin) in said and python in said
    assert files(computer.home) == set(INSTALLED[computer.system])
    assert build.binding_of(addin).python == python
    addin.with_name("PERSONAL.XLSB").write_text("theirs")
    assert str(addin) in uninstall()
    assert [Path(name).name for name in files(computer.home)] == ["PERSONAL.XLSB"]
    assert uninstall() == "The add-in is not installed."


def test_a_folder_of_the_users_choice_leaves_excels_alone(computer, tmp_path):
    install(tmp_path / "mes compléments")
    assert files(tmp_path / "mes compléments") == {Path(name).name for name in INSTALLED[computer.system]}
    assert files(computer.home) == set()


def test_without_excel_only_a_folder_can_be_given(tmp_path, monkeypatch):
    monkeypatch.setattr(places, "system", lambda: "linux")
    with pytest.raises(SeeError, match="--to FOLDER"):
        install()
    install(tmp_path)
    assert build.binding_of(tmp_path / "see_addin.xlam").python == sys.executable
    assert doctor.doctor()[1]


def test_an_addin_that_excel_holds_open_is_left_whole(computer, monkeypatch):
    install()
    before = places.addin_file().read_bytes()

    def locked(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(SeeError, match="Access is denied. Close Excel"):
        install()
    assert places.addin_file().read_bytes() == before and files(computer.home) == set(INSTALLED[computer.system])


@pytest.mark.parametrize("computer", ["Windows"], indirect=True)
def test_python_from_the_store_is_refused(computer, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12")
    with pytest.raises(SeeError, match="Microsoft Store"):
        install()


def problems():
    report, healthy = doctor.doctor()
    assert healthy == ("PROBLEM" not in report)
    return report.partition("PROBLEM")[2]


def test_doctor_says_what_is_wrong_and_how_to_mend_it(computer):
    assert "not in Excel's startup folder" in problems() and "see-addin install" in problems()
    install()
    assert problems() == ""
    addin, binding = places.addin_file(), build.Binding.to(sys.executable)
    for content, cause in [
        (build.addin(binding._replace(python=str(computer.home / "gone"))), "a Python that is gone"),
        (build.addin(binding._replace(xlwings="0.30.0")), "xlwings 0.30.0"),
        (b"half a file", "damaged"),
    ]:
        addin.write_bytes(content)
        assert cause in problems()
    bridge = "pywin32" if computer.system == "Windows" else "appscript"
    computer.missing.update(["numpy", bridge])
    assert f"-m pip install numpy {bridge}" in problems()


@pytest.mark.parametrize("computer", ["Windows"], indirect=True)
def test_doctor_reads_office_policy(computer):
    computer.registry["user", r"Software\Microsoft\Office\16.0\Excel\Security", "RequireAddinSig"] = 1
    assert "only signed add-ins" in problems()
    computer.registry["user", r"Software\Policies\Microsoft\Office\16.0\Excel\Security", "RequireAddinSig"] = 0
    assert "only signed add-ins" not in problems()


@pytest.mark.parametrize("computer", ["macOS"], indirect=True)
def test_doctor_misses_the_script(computer):
    assert "script that lets Excel start Python is missing" in problems()
