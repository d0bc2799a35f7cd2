"""The help sheet, made from the registry of option types."""

from see_addin.cells import sheet_prefix
from see_addin.content import Run, SheetChange, Style
from see_addin.engine.scenarios.changes import CHANGES
from see_addin.engine.settings import SETTINGS
from see_addin.options.base import Option
from see_addin.options.registry import registry
from see_addin.sheets.names import HELP
from see_addin.sheets.page import HEADER, NOTE, TITLE

_FIRST_OPTION_ROW = 4
_WIDTH = 110
_COMMONEST = ("LS", "EQ", "DL", "SL", "LT", "CA", "NC", "GS", "IV", "TG", "TL", "IP", "HOLD", "HIST", "KEEP")
_COMMON = ("AUTO", "SAMPLE", "WHERE", "FIX", "EXPECT", "TRY", "ROBUST", "CLUSTER", "WEIGHT", "DATA")

TERMS = {
    "ELEC / (1 - LOSS)": "Excel's syntax without the leading =. Y may be an expression too: ELEC/POP, dif.LN(ELEC).",
    "Functions": "LN LOG10 EXP SQRT ABS MIN MAX SUM AVERAGE IF AND OR NOT ROUND CEILING FLOOR NORMSDIST",
    "lag1.X, lag4.(X/POP)": "The value that many periods before.",
    "dif.X, grw.X": "X - lag1.X; growth in per cent.",
    "dum.1997, dum.1997..1999, dum.2020..": "1 in that period, in that span, from that period on; else 0.",
    "dum.Q1, dum.M7": "1 in that quarter or month of every year.",
    "TIME, TREND": "The year; 1, 2, 3 and so on along the time axis.",
    'cat.X, cat.X("Researcher")': "A dummy for each level, less the one named, else the lowest or the first to appear.",
    "[Real GDP]": "A name with spaces or signs in it.",
}


def ordered_options() -> list[Option]:
    """The usual ones first, then the rest family by family."""
    options = registry()
    return [options[code] for code in dict.fromkeys([*_COMMONEST, *_COMMON, *options])]


def option_list() -> str:
    """The cells that the model sheet's drop-down offers."""
    return f"{sheet_prefix(HELP)}$A${_FIRST_OPTION_ROW + 1}:$A${_FIRST_OPTION_ROW + len(registry())}"


def change_list() -> str:
    """The cells that the scenarios sheet's drop-down offers."""
    first = _FIRST_OPTION_ROW + len(registry()) + 3
    return f"{sheet_prefix(HELP)}$A${first}:$A${first + len(CHANGES) - 1}"


def help_sheet() -> SheetChange:
    sheet = SheetChange(HELP, widths={0: 40.0, 1: _WIDTH}, gridlines=False, tab_color="7F7F7F")
    steps = "Type series on the data sheet and equations on the model sheet, then press All through."
    sheet.runs += [Run(0, 0, ["Help"], TITLE), Run(1, 0, [steps], NOTE)]
    options = {}
    for option in ordered_options():
        pick = option.usage if option.arguments[0] else f"${option.code}"
        options[pick] = option.help + f" Example: {option.usage}." * (pick != option.usage)
    row, style = _FIRST_OPTION_ROW - 1, Style("@", wrap=True, rule_below=True)
    for heading, entries in (
        ("Option types (a cell may hold several)", options),
        ("Changes on the scenarios sheet", CHANGES),
        ("Terms", TERMS),
        ("Settings", SETTINGS),
    ):
        sheet.runs.append(Run(row, 0, [heading, "Meaning"], HEADER))
        for line, (name, meaning) in enumerate(entries.items(), row + 1):
            sheet.runs += [Run(line, 0, [name], style._replace(bold=True)), Run(line, 1, [meaning], style)]
            sheet.heights[line] = 15.0 * (1 + len(meaning) // _WIDTH) + 2
        row += len(entries) + 2
    return sheet
