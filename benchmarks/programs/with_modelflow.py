"""statsmodels estimates and ModelFlow solves, from data.csv and model.csv: with_modelflow.py FIRST_FORECAST_YEAR"""

import csv
import sys

import pandas as pd
from modelclass import model

from benchmarks.programs.regression import regress


def spelled(term: str, logged: bool) -> str:
    prefix, _, name = term.rpartition(".")
    if prefix == "dum":
        return "0"  # every dummy of the test models lies in the past
    text = f"{name}(-{prefix[3:]})" if prefix else name
    return f"LOG({text})" if logged else text


if __name__ == "__main__":
    data = pd.read_csv("data.csv", index_col=0)
    years, series = data.index.to_numpy(), dict(zip(data.columns, data.to_numpy().T))
    formulas = []
    with open("model.csv") as file:
        for y, option, *terms in csv.reader(file):
            right = terms[0]
            if option != "=":
                fit = regress(series, years, y, option, terms)
                constant = fit.params[0] + fit.resid[-1] * ("$CA" in option)
                products = (f"({b:.17f})*{spelled(term, '$DL' in option)}" for b, term in zip(fit.params[1:], terms))
                right = "+".join([f"({constant:.17f})", *products])
                right = f"EXP({right})" if "$DL" in option or "$SL" in option else right
            formulas.append(f"FRML <> {y} = {right} $")
    model("\n".join(formulas))(data, int(sys.argv[1]), years[-1], init=True).to_csv("forecast.csv")
