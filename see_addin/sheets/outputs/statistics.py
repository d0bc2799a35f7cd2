"""The statistics that stand beside each equation on the model sheet."""

from see_addin.cells import Value
from see_addin.content import Run, Style
from see_addin.engine.equations import Equation
from see_addin.options.results import Fit
from see_addin.sheets.page import HEADER, HEADER_RIGHT, finite, format_for, numeric

#: Header: the key in a fit's statistics, the number format (empty to suit the number) and the column's width.
COLUMNS = {
    "Equation": ("", "", 70),
    "R²": ("r2", "0.0000", 9),
    "Adj R²": ("adj_r2", "0.0000", 9),
    "SD": ("sd", "", 11),
    "t-values": ("", "", 28),
    "DW": ("dw", "0.00", 7),
    "Dh": ("dh", "0.00", 7),
    "Rho": ("rho", "0.000", 8),
    "DF": ("df", "#,##0", 8),
    "F": ("f", "", 12),
    "RSS": ("rss", "", 13),
    "YX": ("", "0.000", 22),
    "XX": ("xx", "0.000", 8),
    "Sample": ("", "", 17),
    "Check": ("", "", 70),
}
_TEXT = Style(wrap=True, align="left", indent=1)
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
    """The block's cells from this column on, and the heights that its rows need."""
    runs = [
        Run(header_row, column + place, [header], HEADER_RIGHT if key else HEADER._replace(align="left", indent=1))
        for place, (header, (key, _, _)) in enumerate(COLUMNS.items())
    ]
    heights = {}
    for equation in equations:
        row, lines = equation.row.y.cell.row, 1
        values = statistics_of(equation.fit) if equation.fit else {}
        for place, (header, value) in enumerate(values.items()):
            _, number_format, width = COLUMNS[header]
            if isinstance(value, str):
                lines = max(lines, -(-len(value) // width))
                style = _REMARK if header == "Check" and value != "OK" else _TEXT
                runs.append(Run(row, column + place, [value], style))
            elif isinstance(value, float | int):
                runs.append(
                    Run(row, column + place, [value], numeric(number_format or format_for(value))._replace(wrap=True))
                )
        heights[row] = 15.0 * min(lines, 8)
    return runs, heights
