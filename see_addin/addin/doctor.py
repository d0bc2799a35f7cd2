"""What the add-in needs, what of it is missing, and how to mend that."""

import importlib
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from see_addin import __version__
from see_addin.addin import build, places

REINSTALL = "Close Excel and run: see-addin install"
ASK = "Ask whoever manages this computer. Meanwhile, see-addin run BOOK does the same job without Excel."
OFFICE_KEYS = (r"Software\Policies\Microsoft\Office\16.0", r"Software\Microsoft\Office\16.0")
#: A key under those, a value's name, and what it means when that value is 1.
BLOCKS = [
    ("Common", "VBAOff", "VBA is turned off in Office."),
    (r"Excel\Security", "DisableAllAddins", "Excel is set to disable all add-ins."),
    (r"Excel\Security", "RequireAddinSig", "Excel is set to accept only signed add-ins."),
    (r"Excel\Security\Trusted Locations", "AllLocationsDisabled", "Excel is set not to trust its startup folder."),
]


class Finding(NamedTuple):
    text: str
    remedy: str = ""  # none if all is well


def doctor() -> tuple[str, bool]:
    """A report, and whether all is well."""
    findings = [Finding(f"see_addin {__version__} on Python {sys.version.split()[0]}, {sys.executable}"), *_packages()]
    addin = places.addin_file()
    if addin is None:
        findings.append(Finding("This system has no Excel, so no add-in is needed. Use: see-addin run BOOK"))
    elif not any(finding.remedy for finding in findings):
        findings += [*_addin(addin), *(_windows() if places.system() == "Windows" else _mac())]
    lines = [f"PROBLEM  {text}\n         {remedy}" if remedy else f"ok       {text}" for text, remedy in findings]
    if addin and places.log_file().exists():
        lines.append(f"The buttons' log is {places.log_file()}")
    return "\n".join(lines), not any(finding.remedy for finding in findings)


def _packages() -> Iterator[Finding]:
    try:
        needed = [re.split(r"[^\w.-]", line)[0] for line in metadata.requires("see-addin") or [] if ";" not in line]
    except metadata.PackageNotFoundError:
        yield Finding("see_addin is not installed in this Python.", "In its folder, run: python -m pip install .")
        return
    needed += {"Windows": ["pywin32"], "macOS": ["appscript", "psutil"]}.get(places.system(), [])
    missing = [name for name in needed if not any(metadata.distributions(name=name))]
    if missing:
        remedy = f'Run: "{sys.executable}" -m pip install {" ".join(missing)}'
        yield Finding(f"Packages are missing: {', '.join(missing)}.", remedy)
    else:
        yield Finding("The packages that it needs are installed.")


def _addin(path: Path) -> Iterator[Finding]:
    if not path.exists():
        yield Finding(f"The add-in is not in Excel's startup folder, {path.parent}", REINSTALL)
        return
    built, wanted = build.binding_of(path), build.Binding.to(sys.executable)
    if built is None:
        yield Finding(f"The add-in is damaged: {path}", REINSTALL)
    elif built.python != wanted.python:
        state = "another Python" if Path(built.python).exists() else "a Python that is gone"
        yield Finding(f"The add-in runs on {state}: {built.python}", REINSTALL)
    elif built != wanted:
        yield Finding(f"The add-in was built for see_addin {built.see_addin} and xlwings {built.xlwings}.", REINSTALL)
    else:
        yield Finding(f"The add-in is up to date: {path}")
        yield _starts(built.python)


def _starts(python: str) -> Finding:
    """Start Python as a button does, away from the current folder."""
    command = [python, "-P", "-c", "import xlwings, see_addin.addin.buttons"]
    started = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if started.returncode == 0:
        return Finding("Python starts and loads the buttons.")
    cause = started.stderr.strip().rpartition("\n")[2]
    return Finding(f"Python cannot load the buttons: {cause}", "Install see_addin again in a new virtual environment.")


def _windows() -> Iterator[Finding]:
    registry = importlib.import_module("winreg")

    def value(root: int, key: str, name: str) -> object:
        try:
            with registry.OpenKey(root, key) as opened:
                return registry.QueryValueEx(opened, name)[0]
        except OSError:
            return None

    if value(registry.HKEY_CLASSES_ROOT, r"Excel.Application\CLSID", ""):
        yield Finding("Excel is installed.")
    else:
        yield Finding("Desktop Excel was not found.", "Install it, or use: see-addin run BOOK")
    for key, name, meaning in BLOCKS:
        roots = (registry.HKEY_CURRENT_USER, registry.HKEY_LOCAL_MACHINE)
        settings = (value(root, rf"{office}\{key}", name) for office in OFFICE_KEYS for root in roots)
        if next((setting for setting in settings if setting is not None), 0) == 1:  # policy comes before preference
            yield Finding(meaning, "See File > Options > Trust Center. If it is locked: " + ASK)


def _mac() -> Iterator[Finding]:
    script = places.script_file()
    if script and script.exists() and script.read_bytes() == build.applescript():
        yield Finding(f"The script that lets Excel start Python is up to date: {script}")
    else:
        yield Finding(f"The script that lets Excel start Python is missing or old: {script}", REINSTALL)
    if any((folder / "Applications/Microsoft Excel.app").exists() for folder in (Path("/"), Path.home())):
        yield Finding("Excel is installed.")
    else:
        yield Finding("Excel is not in the Applications folder.", "Install it, or use: see-addin run BOOK")
