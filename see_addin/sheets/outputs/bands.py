"""see.bands: the percentiles of the draws, for every variable that they move."""

import numpy as np

from see_addin.cells import MAX_COLUMNS
from see_addin.content import Style
from see_addin.engine.draws import PERCENTILES, Bands
from see_addin.engine.estimation import Estimation
from see_addin.engine.system import Projection
from see_addin.problems import count
from see_addin.sheets.names import BANDS
from see_addin.sheets.outputs.simulation import shown_variables
from see_addin.sheets.page import HEADER, HEADER_RIGHT, NOTE, Page, finite, numeric, series_format

_LABELS = ["Description", "Unit", "Code", "Percentile"]


def bands_page(estimation: Estimation, base: Projection, bands: Bands) -> Page:
    system, shown = base.system, shown_variables(estimation, base)
    rows = [system.index[key] for key in bands.uncertain]
    periods = np.flatnonzero(system.computed[rows].any(axis=0))[: MAX_COLUMNS - len(_LABELS)]
    failed = f", of which {bands.failed:,} failed and are left out" if bands.failed else ", none of which failed"
    message = f"From {count(bands.draws, 'draw')} of residuals and coefficients{failed}. Assumptions are taken as sure."
    page = Page.titled(BANDS, "Bands around the base run", message)
    page.stored = frozenset(system.upstream(set(bands.uncertain)))
    page.put(3, 0, _LABELS, HEADER)
    page.put(3, len(_LABELS), [system.axis.headers[period] for period in periods.tolist()], HEADER_RIGHT)
    for number, (key, row) in enumerate(zip(bands.uncertain, rows)):
        top, variable, values = 4 + number * len(PERCENTILES), shown[key], bands.values[:, row, periods]
        style = numeric(series_format(values.ravel().tolist()))
        page.put(top, 0, [variable.description or None])
        page.put(top, 1, [variable.unit or None], NOTE)
        for line, (name, band) in enumerate(zip(PERCENTILES, values.tolist()), top):
            ruled = line == top + len(PERCENTILES) - 1
            page.put(line, 2, [variable.name], Style(bold=True, rule_below=ruled))
            page.put(line, 3, [name], Style(rule_below=ruled))
            page.put(line, len(_LABELS), finite(band), style._replace(rule_below=ruled))
    longest = [
        max(len(getattr(shown[key], part)) for key in bands.uncertain) for part in ("description", "unit", "name")
    ]
    page.change.widths = {column: min(max(length, 10) + 3.0, 45.0) for column, length in enumerate(longest)}
    page.change.widths |= dict.fromkeys(range(3, len(_LABELS) + len(periods)), 12.0)
    page.change.freeze = (4, len(_LABELS))
    return page
