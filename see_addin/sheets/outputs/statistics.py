"""The statistics that stand beside each equation on the model sheet."""

from see_addin.cells import Value
from see_addin.content import Run, Style
from see_addin.engine.equations import Equation
from see_addin.options.results import Fit
from see_addin.sheets.page import HEADER, HEADER_RIGHT, finite, format_for, numeric

#: Header: the key in a fit's statistics, the number format (empty to suit the number) and the column's width,
#: which for text is the most that it grows to.
COLUMNS = {
    "Equation": ("", "", 100),
    "R²": ("r2", "0.0000", 9),
    "Adj R²": ("adj_r2", "0.0000", 9),
    "SD": ("sd", "", 11),
    "t-values": ("", "", 50),
    "DW": ("dw", "0.00", 7),
    "Dh": ("dh", "0.00", 7),
    "Rho": ("rho", "0.000", 8),
    "DF": ("df", "#,##0", 8),
    "F": ("f", "", 12),
    "RSS": ("rss", "", 13),
    "YX": ("", "", 45),
    "XX": ("xx", "0.000", 8),
    "Sample": ("", "", 30),
    "Check": ("", "", 70),
}
_TEXT = Style(align="left", indent=1)
_ALONE = _TEXT._replace(number_format="0.000")  # a list of one correlation
_REMARK = _TEXT._replace(color="9C5700")
_LONGEST_LIST = 30


def _listed(numbers: list[float], decimals: int) -> Value:
    if not any(number == number for number in numbers):
        return None
    more = ", …" * (len(numbers) > _LONGEST_LIST)
    return ", ".join(f"{number:.{decimals}f}" if number == number else "–" for number in numbers[:_LONGEST_LIST]) + more


def statistics_of(fit: Fit) -> dict[str, Value]:
    """By header. A likelihood model's pseudo R² stands under R²."""
    stats = {"r2": fit.stats.get("pseudo_r2"), **fit.stats}
    values = dict(zip(COLUMNS, finite([stats.get(key) for key, _, _ in COLUMNS.values()])))
    values.update(
        {"Equation": fit.equation[:30_000], "t-values": _listed(fit.t.tolist(), 2), "Sample": fit.sample or None}
    )
    values["YX"] = finite(fit.correlations)[0] if len(fit.correlations) == 1 else _listed(fit.correlations, 3)
    values["Check"] = " ".join(fit.remarks) or ("OK" if fit.terms else None)
    return values


def statistics_runs(equations: list[Equation], header_row: int, column: int) -> tuple[list[Run], dict[int, float]]:
    """The block's cells from this column on, and its columns' widths. Nothing wraps, as the rows are the user's."""
    rows = {equation.row.y.cell.row: statistics_of(equation.fit) for equation in equations if equation.fit}
    runs, widths = [], {}
    for place, (header, (key, number_format, widest)) in enumerate(COLUMNS.items(), column):
        runs.append(Run(header_row, place, [header], HEADER_RIGHT if key else HEADER._replace(align="left", indent=1)))
        longest = len(header) + 2
        for row, values in rows.items():
            if isinstance(value := values[header], str):
                longest = max(longest, len(value))
                runs.append(Run(row, place, [value], _REMARK if header == "Check" and value != "OK" else _TEXT))
            elif isinstance(value, float | int):
                runs.append(Run(row, place, [value], numeric(number_format or format_for(value)) if key else _ALONE))
        widths[place] = float(widest if key else min(longest + 3, widest))
    return runs, widths
