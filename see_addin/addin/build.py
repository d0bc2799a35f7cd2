"""Building the .xlam from the text here and the modules that the installed xlwings ships."""

import io
import json
import re
import tempfile
import zipfile
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

from see_addin import __version__
from see_addin.problems import SeeError

ADDIN_FILE = "see_addin.xlam"
SCRIPT_FILE = "see_addin.applescript"
RIBBON_PART = "customUI/customUI14.xml"
RIBBON_RELATIONSHIP = (
    '<Relationship Id="seeRibbon" Type="http://schemas.microsoft.com/office/2007/relationships/ui/extensibility" '
    f'Target="{RIBBON_PART}"/>'
)

MODULE_EDITS = [
    # xlwings must never see the user's workbook: it would take an interpreter, code and a folder to import from
    # it, and put its name on a command line.
    (r"\bActiveWorkbook\b", "ThisWorkbook"),
    (r"(?ms)^Function GetConfig\(.*?^End Function$", "' GetConfig is in the module Buttons."),
    # No traceback in a message box.
    (r"Content = ReadFile\(FileName\)", "Content = StartFailure(FileName)"),
    # Buttons has looked, in a way that can spell any path.
    (r"If FileExists\(PYTHON_WIN\) Then", 'If PYTHON_WIN <> "" Then'),
    (r'"xlwings-" & XLWINGS_VERSION & "\.applescript"', f'"{SCRIPT_FILE}"'),
    (r"xlwings runpython install", "see-addin install"),
]
SCRIPT_EDITS = [(r"to PythonInterpreter &", "to (quoted form of PythonInterpreter) &")]


class Binding(NamedTuple):
    """What an add-in was built for."""

    python: str
    see_addin: str
    xlwings: str

    @classmethod
    def to(cls, python: str) -> "Binding":
        return cls(python, __version__, metadata.version("xlwings"))


def modules(binding: Binding) -> dict[str, str]:
    """The source of each VBA module, by its file's name."""
    return {
        "Buttons.bas": _own("Buttons.bas"),
        "Binding.bas": _binding_module(binding),
        "xlwings.bas": _from_xlwings("xlwings_custom_addin.bas", MODULE_EDITS),
        "Dictionary.cls": _from_xlwings("addin/Dictionary.cls", []),
    }


def applescript() -> bytes:
    """The handler through which sandboxed Excel for Mac starts Python."""
    name = f"xlwings-{metadata.version('xlwings')}.applescript"
    return _from_xlwings(name, SCRIPT_EDITS).encode("latin-1")


def addin(binding: Binding) -> bytes:
    from pyopenvba import ExcelFile, VBAModuleKind

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, ADDIN_FILE)
        with ExcelFile.create_new(path) as file:
            project = file.vba_project()
            project.delete_module("Module1")
            for name, source in modules(binding).items():
                kind = VBAModuleKind.standard if name.endswith(".bas") else VBAModuleKind.other
                project.add_module(Path(name).stem, source.replace("\n", "\r\n"), kind=kind)
            file.save()
        built = io.BytesIO()
        with zipfile.ZipFile(path) as plain, zipfile.ZipFile(built, "w", zipfile.ZIP_DEFLATED) as package:
            for name in plain.namelist():
                part = plain.read(name)
                if name == "_rels/.rels":
                    part = part.replace(b"</Relationships>", RIBBON_RELATIONSHIP.encode() + b"</Relationships>")
                package.writestr(name, part)
            package.writestr(RIBBON_PART, _own("ribbon.xml"))
    return built.getvalue()


def binding_of(path: Path) -> Binding | None:
    """What the add-in at that path was built for; None if it is damaged or not ours."""
    from pyopenvba import ExcelFile
    from pyopenvba.exceptions import PyOpenVBAError

    try:
        with ExcelFile(path) as file:
            source = file.get_module("Binding")
        return Binding(*json.loads("".join(re.findall(r"(?m)^'>(.*?)\r?$", source))))
    except (PyOpenVBAError, zipfile.BadZipFile, OSError, KeyError, ValueError, TypeError):
        return None


def _binding_module(binding: Binding) -> str:
    """VBA source is in the computer's code page, so all but plain ASCII is spelled by its number."""
    record = json.dumps(binding)
    lines = ['Attribute VB_Name = "Binding"', "' Written by see-addin install, and read by see-addin doctor."]
    lines += ["'>" + record[start : start + 100] for start in range(0, len(record), 100)]
    lines += ["Option Explicit", "Option Private Module", "", "Public Function BoundPython() As String"]
    lines.append("    Dim path As String")
    for plain, other in re.findall(r"(?s)([ !#-~]{1,100})|(.)", binding.python):
        units = memoryview(other.encode("utf-16")).cast("H")[1:]
        lines.append("    path = path & " + (f'"{plain}"' if plain else " & ".join(f"ChrW({n})" for n in units)))
    return "\n".join([*lines, "    BoundPython = path", "End Function", ""])


def _own(name: str) -> str:
    return resources.files("see_addin.addin").joinpath(name).read_text(encoding="ascii")


def _from_xlwings(name: str, edits: list[tuple[str, str]]) -> str:
    """Latin-1 carries every byte through unchanged."""
    text = Path(str(metadata.distribution("xlwings").locate_file(f"xlwings/{name}"))).read_text(encoding="latin-1")
    for pattern, replacement in edits:
        text, made = re.subn(pattern, replacement, text)
        if not made:
            raise SeeError(
                f"A safe add-in cannot be built with xlwings {metadata.version('xlwings')}, whose {name} has changed.",
                "Run: python -m pip install xlwings==0.37.8, and then: see-addin install",
            )
    return text
