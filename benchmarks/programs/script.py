"""openpyxl and statsmodels: estimate each regression and write its statistics, with no forecast. script.py IN OUT"""

import sys

import numpy as np
import openpyxl
from statsmodels.stats.stattools import durbin_watson

from benchmarks.programs.regression import regress

if __name__ == "__main__":
    book = openpyxl.load_workbook(sys.argv[1])
    header, *rows = book["data"].iter_rows(min_row=3, min_col=3, values_only=True)
    years, series = np.array(header[1:]), {name: np.array(values, float) for name, *values in rows}
    results = book.create_sheet("results")
    results.append(["Y", "R²", "SD", "DW", "Coefficients, each followed by its error"])
    for y, option, *terms in book["model"].iter_rows(min_row=4, min_col=2, values_only=True):
        if option != "=":
            fit = regress(series, years, y, option, [term for term in terms if term])
            numbers = np.column_stack([fit.params, fit.bse]).ravel()
            results.append([y, fit.rsquared, fit.scale**0.5, durbin_watson(fit.resid), *numbers])
    book.save(sys.argv[2])
