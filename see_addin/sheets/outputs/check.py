"""see.check: every problem, with a link to its cell."""

from see_addin.content import Style
from see_addin.problems import Problems
from see_addin.sheets.names import CHECK
from see_addin.sheets.page import HEADER, Page

MOST_SHOWN = 2000
_WIDTHS = {0: 14, 1: 18, 2: 80, 3: 60}
_TEXT = Style(wrap=True, rule_below=True)
_LINK = _TEXT._replace(color="0563C1", underline=True)
_COLORS = {"error": "C00000", "warning": "9C5700", "note": "595959"}


def check_page(problems: Problems, outcome: str) -> Page:
    page = Page.titled(CHECK, "Model Check", outcome)
    page.change.widths, page.change.freeze = dict(_WIDTHS), (4, 0)
    page.put(3, 0, ["Severity", "Cell", "Cause", "Remedy"], HEADER)
    found = list(problems)
    for row, problem in enumerate(found[:MOST_SHOWN], 4):
        page.put(row, 0, [problem.severity], _TEXT._replace(bold=True, color=_COLORS[problem.severity]))
        if cell := problem.cell:
            target, text = (text.replace('"', '""') for text in (cell.reference, str(cell)))
            page.put(row, 1, [str(cell)], _LINK, [f'HYPERLINK("#{target}","{text}")'])
        else:
            page.put(row, 1, [None], _TEXT)
        page.put(row, 2, [problem.cause[:2000], problem.remedy[:2000] or None], _TEXT)
        lines = 1 + max(len(problem.cause) // _WIDTHS[2], len(problem.remedy) // _WIDTHS[3])
        page.change.heights[row] = 15.0 * min(lines, 20) + 3
    if not 0 < len(found) <= MOST_SHOWN:
        page.put(
            4 + min(len(found), MOST_SHOWN),
            0,
            [f"{len(found) - MOST_SHOWN:,} more are not shown." if found else "No problems were found."],
        )
    return page
