"""Pressing a button of the built add-in: its VBA runs in pyOpenVBA's interpreter, as far as the system's shell."""

import re
import runpy
import shlex
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from lxml import etree
from pyopenvba import ExcelFile, VBAModuleKind
from pyopenvba.apps.excel import Application, Workbook
from pyopenvba.interpreter._objects import MemberSpec, VBAObject, member, method, setter
from pyopenvba.interpreter._preprocess import strip_directives
from pyopenvba.interpreter._values import VBAInt, error

from see_addin.addin import build
from tests.books.fake_excel import HWND

PYTHONS = {False: r"C:\Users\Nguyễn O'Neil & Co\see env\Scripts\python.exe", True: "/Users/zoé o'neil/env/bin/python"}
#: The calls into the system that the interpreter cannot make.
SYSTEM = """
Function Environ(name)
    Environ = "<" & name & ">"
End Function
Function AppleScriptTask(file, handler, parameters)
    AppleScriptTask = CreateObject("Shell").AppleScriptTask(file, handler, parameters)
End Function
Function MacScript(script)
    MacScript = Split(script, Chr(34))(1)
End Function
Function SystemAscW(letter)
    SystemAscW = CreateObject("Shell").AscW(letter)
End Function
Sub SystemKill(path)
End Sub
Sub SystemFileCopy(source, copy)
    CreateObject("Shell").FileCopy source, copy
End Sub
"""
NO_LOG = 'Function ReadFile(ByVal FileName As String)\nReadFile = ""\nEnd Function'
Application.vba_add_member(MemberSpec("Hwnd", "property", getter=lambda _: VBAInt(HWND)))


@cache
def built(python):
    """The ribbon's buttons by label, and the VBA modules, as read back from the .xlam."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, build.ADDIN_FILE)
        path.write_bytes(build.addin(build.Binding.to(python)))
        with zipfile.ZipFile(path) as package:
            relationships = etree.fromstring(package.read("_rels/.rels"))
            (part,) = (each.get("Target") for each in relationships if each.get("Type").endswith("ui/extensibility"))
            ribbon = etree.fromstring(package.read(part))
        with ExcelFile(path) as file:
            modules = {m.name: m.source for m in file.vba_project().modules if m.kind is VBAModuleKind.standard}
    return {button.get("label"): dict(button.attrib) for button in ribbon.iter("{*}button")}, modules


class Control(VBAObject):
    vba_type_name = "IRibbonControl"

    def __init__(self, tag):
        self.tag = tag

    @member
    def Tag(self):
        return self.tag


class Shell(VBAObject):
    """WScript.Shell, the file system and AppleScript in one."""

    def __init__(self, python):
        self.files, self.folder, self.exit_code = {python}, r"C:\Mail", 0
        self.started, self.popups, self.copies = [], [], []

    @member
    def CurrentDirectory(self):
        return self.folder

    @setter("CurrentDirectory")
    def set_folder(self, value):
        self.folder = value

    @method
    def AscW(self, letter):
        """Signed, as in VBA, where the interpreter's own overflows."""
        return VBAInt(ord(letter) - (65536 if ord(letter) > 32767 else 0), "Integer")

    @method
    def FileExists(self, path):
        return path in self.files

    @method
    def FileCopy(self, source, copy):
        self.copies.append((source, copy))

    @method
    def Popup(self, text, seconds, title, kind):
        self.popups.append(text)

    @method
    def Run(self, line, style, wait):
        if self.exit_code is None:
            raise error(70, "Permission denied")
        form = r'cmd\.exe /C C: & cd "[^"]+" & "([^"]+)" -B -c "((?:\\"|[^"])+)" +(.*) 2> "[^"]+" '
        python, code, arguments = re.fullmatch(form, line).groups()
        arguments = [argument.replace('"', "") for argument in re.findall(r'(?:"[^"]*"|\S)+', arguments)]
        self._start(line, python, code.replace('\\"', '"').replace("^&", "&"), arguments)
        return VBAInt(self.exit_code)

    @method
    def AppleScriptTask(self, file, handler, parameters):
        """Works out the installed script's own expression for the shell command."""
        script = build.applescript().decode()
        assert file == build.SCRIPT_FILE and f"on {handler}(" in script
        values = dict(zip(re.search(r"set \{(.*)\} to", script)[1].split(", "), parameters.split("|"), strict=True))
        expression = re.search(r"set ShellCommand to (.*)", script.replace("¬\n", ""))[1]
        line = ""
        for text, quoted, name in re.findall(r'"((?:\\.|[^"])*)"|(quoted form of )?(\w+)', expression):
            line += shlex.quote(values[name]) if quoted else values[name] if name else text.replace('\\"', '"')
        words = shlex.split(line)
        self._start(line, words[0], words[words.index("-c") + 1], words[words.index("-c") + 2 : words.index(">")])
        return "0"

    def _start(self, line, python, code, arguments):
        self.started.append(SimpleNamespace(line=line, python=python, code=code, argv=arguments, folder=self.folder))


class Ribbon:
    """The add-in, loaded into a FakeExcel."""

    def __init__(self, excel):
        self.excel, self.python = excel, PYTHONS[excel.mac]
        self.buttons, modules = built(self.python)
        self.shell = Shell(self.python)
        model = excel.model
        model.interpreter.host.create = lambda _: self.shell
        constants = {"Mac": excel.mac, "Win32": not excel.mac, "Win64": not excel.mac}
        for name, source in modules.items():
            source = re.sub(r"(?ms)^Function ReadFile\(.*?^End Function", NO_LOG, source)
            source = re.sub(r"(?m)^( *#[^'\n]*)'.*", r"\1", source)  # the interpreter takes no comment there
            source = re.sub(r"\b(Kill|FileCopy|AscW)\b", r"System\1", source)
            model.add_module(strip_directives(source, constants=constants), name=name)
        model.add_module(SYSTEM, name="System")
        addin = model.application._this_workbook = Workbook(model.application, build.ADDIN_FILE)
        addin.path = "/Users/zoé o'neil/Startup" if excel.mac else r"C:\Users\Nguyễn O'Neil & Co\XLSTART"
        addin.add_sheet("Sheet1")
        books = model.application.workbooks_
        listed = books.vba_lookup  # Excel finds an add-in by name, though it does not list it
        books.vba_lookup = lambda key, items: addin if key == build.ADDIN_FILE else listed(key, items)

    @property
    def messages(self):
        return [text for _, text, _, _ in self.excel.model.dialogs] + self.shell.popups

    def click(self, label):
        """Run the VBA alone. Returns how it started Python, if it did."""
        button, before = self.buttons[label], len(self.shell.started)
        self.excel.model.run(button["onAction"], Control(button["tag"]))
        return self.shell.started[-1] if len(self.shell.started) > before else None

    def press(self, label):
        """Run the VBA, and then the Python that it asked for. Returns what Python told the user."""
        started = self.click(label)
        assert started.python == self.python and not self.messages
        self.excel.alerts.clear()
        system = SimpleNamespace(argv=["-c", *started.argv], platform="darwin" if self.excel.mac else "win32")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "command.py").write_text(started.code, encoding="utf-8")
            with mock.patch("xlwings.main.sys", system), mock.patch.object(sys, "path", list(sys.path)):
                before = set(sys.path)
                runpy.run_path(str(Path(folder, "command.py")))
                assert set(sys.path) - before <= {""}
        return self.excel.alerts
