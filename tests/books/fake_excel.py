"""xlwings' own Windows code, driving an Excel in memory through a stand-in for pywin32.

Cells, formulas, formats, the clipboard and windows are pyOpenVBA's model, whose authors measured it against Excel. So
its traps are not ours to choose: typed text is parsed, currency is rounded, errors are integers, and formulas are
respelled. What that model lacks is in fake_excel_parts.py.
"""

import atexit
import ctypes
import importlib
import sys
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from types import SimpleNamespace
from unittest import mock

import xlwings
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._objects import VBAObject
from pyopenvba.interpreter._values import EMPTY, MISSING, NOTHING, NULL, VBAArray, VBADate, VBAErrorValue

from see_addin.books.xlwings_book import XlwingsBook
from see_addin.books.xlwings_native import Windows
from tests.books import fake_excel_mac, fake_excel_parts

HWND = 4242


class ComError(Exception):
    hresult = -2147352567

    def __init__(self, description):
        super().__init__(description)
        self.excepinfo = (0, "Microsoft Excel", description, None, 0, -2146827284)


@cache
def xlwings_for_windows():
    names = "pywintypes pythoncom win32api win32con win32com win32com.client win32gui win32process win32timezone"
    stubs = {name: mock.MagicMock(__file__=name) for name in [*names.split(), "xlwings._win32patch"]}
    stubs["pywintypes"].com_error, stubs["pywintypes"].TimeType = ComError, datetime
    stubs["win32process"].GetWindowThreadProcessId = lambda hwnd: (1, hwnd)
    importlib.import_module("pandas")  # or patch.dict would unload it with the stubs
    with (
        mock.patch.dict(sys.modules, stubs),
        mock.patch.multiple(ctypes, create=True, oledll=mock.Mock(), windll=mock.Mock(), PyDLL=mock.Mock()),
    ):
        sys.modules.pop("xlwings._xlwindows", None)
        module = importlib.import_module("xlwings._xlwindows")
    atexit.unregister(module.cleanup)
    module.is_hwnd_xl_app = lambda hwnd: False
    module.COMRetryMethodWrapper = lambda method: method
    return module


class Com:
    """An Excel object as pywin32 shows it. Each use is one call into Excel."""

    def __init__(self, excel, target):
        vars(self).update(excel=excel, target=target)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if name[0].islower():
            return fake_excel_mac.Reference(self).member(name)
        excel, target = self.excel, self.target
        if (added := fake_excel_parts.member(target, name)) is not None:
            return excel.method(name, added) if name in fake_excel_parts.METHODS else excel.invoke(name, added)
        if not isinstance(target, VBAObject):
            found = getattr(target, name)
            is_method = hasattr(found, "__self__")
            return excel.method(name, found) if is_method else excel.invoke(name, lambda: found)
        spec = target.vba_member(name)
        if spec is None:
            raise AttributeError(name)
        if spec.kind == "method" or name in ("Range", "Item"):
            return excel.method(name, lambda *args, **named: target.vba_get(name, args, named))
        return excel.invoke(name, lambda: target.vba_get(name))

    def __setattr__(self, name, value):
        self.excel.invoke(name, lambda value: fake_excel_parts.assign(self.target, name, value), value)

    def __call__(self, *args):
        return self.Item(*args)

    def __iter__(self):
        items = self.target.vba_iterate() if isinstance(self.target, VBAObject) else list(self.target)
        return (self.excel.invoke("Next", lambda item=item: item) for item in items)

    def __eq__(self, other):
        return isinstance(other, Com) and other.target is self.target


class FakeExcel:
    """With ``mac``, the adapter's own calls go by Apple event, as fake_excel_mac.py imitates them."""

    def __init__(self, mac=False):
        self.model = ExcelApplication()
        self.mac = mac
        self.calls = []
        self.alerts = []
        self.fail_on = None  # the name of a member that Excel is to refuse
        self.api = Com(self, self.model.application)
        self.app = xlwings.App(impl=xlwings_for_windows().App(xl=self.api))

    def open(self, path):
        return self.app.books.open(path)

    def adapter(self, book):
        return XlwingsBook(book, fake_excel_mac.mac() if self.mac else Windows())

    def method(self, name, function):
        return lambda *args, **named: self.invoke(name, function, *args, **named)

    def invoke(self, name, function, /, *args, **named):
        self.calls.append(name)
        if name == self.fail_on:
            raise ComError(f"{name} method of Range class failed")
        given = {key: _to_vba(value) for key, value in named.items() if value is not None}
        try:
            return self._from_vba(function(*(MISSING if arg is None else _to_vba(arg) for arg in args), **given))
        except VBARuntimeError as error:
            raise ComError(error.description) from error

    def _from_vba(self, value):
        if isinstance(value, VBAObject | fake_excel_parts.Part):
            return Com(self, value)
        if isinstance(value, VBAArray):
            height = value.bounds[0][1] - value.bounds[0][0] + 1
            return tuple(tuple(map(self._from_vba, value.items[row::height])) for row in range(height))
        if isinstance(value, VBAErrorValue):
            return value.number - 2146828288
        if isinstance(value, VBADate):
            return value.to_datetime().replace(tzinfo=UTC)
        if any(value is nothing for nothing in (EMPTY, NULL, NOTHING)):
            return None
        kind = next((kind for kind in (bool, int, float, Decimal) if isinstance(value, kind)), None)
        return kind(value) if kind else value

    def as_caller(self, monkeypatch):
        """Let the buttons find this Excel, in the way of its system."""
        module = xlwings_for_windows()
        monkeypatch.setitem(sys.modules, "xlwings._xlwindows", module)
        monkeypatch.setattr(xlwings, "_xlwindows", module, raising=False)
        monkeypatch.setattr(module, "get_xl_app_from_hwnd", {HWND: self.api}.__getitem__)
        monkeypatch.setattr(module.App, "alert", lambda _, text, title, buttons, mode, callback: self.tell(text, mode))
        monkeypatch.setattr(xlwings, "apps", SimpleNamespace(active=self.app if self.mac else None))
        monkeypatch.setattr("see_addin.addin.places.system", lambda: "macOS" if self.mac else "Windows")
        monkeypatch.setattr("see_addin.books.xlwings_book.native", fake_excel_mac.mac if self.mac else Windows)

    def tell(self, text, mode):
        self.alerts.append((mode, text))


def _to_vba(value):
    if isinstance(value, Com):
        return value.target
    if isinstance(value, list | tuple):
        items = [_to_vba(row[column]) for column in range(len(value[0])) for row in value]
        return VBAArray([(0, len(value) - 1), (0, len(value[0]) - 1)], items=items)
    return VBADate.from_datetime(value.replace(tzinfo=None)) if isinstance(value, datetime) else value
