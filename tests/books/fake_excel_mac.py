"""Apple events for the calls that our adapter makes itself, answered by the Excel in memory.

Every term must be in Excel's AppleScript dictionary, of which xlwings has a copy. Blocks come as Excel for Mac is
reported to give them (xlwings issues 1028, 1188 and 1924): blanks as empty text, a lone row flat, error cells dropped.
xlwings' own calls still go through its Windows code.
"""

import sys
import tempfile
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from xlwings import mac_dict

from see_addin.books.xlwings_native import Mac

ELEMENTS = {name for name, _ in mac_dict.elements}
COMMANDS = {name: parameters for name, _, parameters in mac_dict.commands}
TERMS = ELEMENTS | set(COMMANDS) | {name for name, _ in mac_dict.properties}
WINDOWS_NAMES = {
    "activate_object": "Activate", "chart_format": "Format", "chart_sheets": "Charts", "line_format": "Line",
    "named_items": "Names", "page_orientation": "Orientation", "page_setup_object": "PageSetup",
    "references": "RefersTo", "series_values": "Values", "sheet_tab": "Tab", "xvalues": "XValues",
}  # fmt: skip
WINDOWS_CONSTANTS = {"k.landscape": 2, "k.dash": -4115, "k.line_style_none": -4142, "k.tick_label_position_low": -4134}
KEYWORDS = SimpleNamespace(**{entry[0]: f"k.{entry[0]}" for entry in mac_dict.classes + mac_dict.enums})
KEYWORDS.missing_value = "k.missing_value"


def mac():
    with mock.patch.dict(sys.modules, appscript=SimpleNamespace(k=KEYWORDS)):
        excel = Mac()
    excel.open_folder = lambda: Path(tempfile.gettempdir())
    return excel


class Reference:
    def __init__(self, owner, term=None):
        self._owner, self._term = owner, term
        self._name = term and WINDOWS_NAMES.get(term, term.title().replace("_", ""))

    def member(self, term):
        assert self._owner.excel.mac, f"{term} is no member on Windows"
        assert term in TERMS | {"end"}, f"{term} is not in Excel's AppleScript dictionary"
        return Reference(self._resolve(), term)

    def __getattr__(self, term):
        return self.member(term)

    def __getitem__(self, key):
        return Reference(self._resolve()(key))

    def __call__(self, **parameters):
        assert set(parameters) <= {name for name, _ in COMMANDS[self._term]}
        if parameters.get("new") == "k.series":
            return self._owner.SeriesCollection().NewSeries()
        if parameters.get("type") == "k.validate_list":
            return self._owner.Add(3, 1, 1, parameters["formula1"])
        if parameters.get("type") == "k.cell_type_all_validation":
            return self._owner.SpecialCells(-4174)
        return self._resolve()()

    def _resolve(self):
        return getattr(self._owner, self._name) if self._term else self._owner

    def get(self):
        found = self._resolve()
        if self._term in ELEMENTS:
            return list(found if hasattr(found, "excel") else found()) or KEYWORDS.missing_value
        if self._term not in ("value", "value2"):
            return found
        if not isinstance(found, tuple):
            return KEYWORDS.missing_value if type(found) is int else _cell(found)
        rows = [[_cell(value) for value in row if type(value) is not int] for row in found]
        return rows[0] if len(rows) == 1 else rows

    def set(self, value):
        if isinstance(value, tuple):
            value = value[0] + 256 * value[1] + 65536 * value[2]
        setattr(self._owner, self._name, WINDOWS_CONSTANTS[value] if str(value).startswith("k.") else value)


def _cell(value):
    return "" if value is None else float(value) if isinstance(value, Decimal) else value
