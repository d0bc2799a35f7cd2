"""A test model's stochastic simulation as a gretl script.

gretl cannot solve a nonlinear system, so the script has a solver written out: the equations in their order, each
on a vector of all the draws, and Gauss-Seidel on each loop. Coefficients are drawn once for each path, and shocks
in each period with the residuals' correlations.
"""

import re
from pathlib import Path

from benchmarks.models import Equation, Model

_NAME = re.compile(r"(?:lag(\d)\.)?([A-Z]\w*)")


def script(model: Model, draws: int, folder: Path) -> str:
    """It reads data.csv, and writes bands.csv: a row for each period and equation, a column for each percentile."""
    equations = [equation for block in model.blocks for equation in block]
    regressions = [equation for equation in equations if equation.option != "="]
    modelled, last = {equation.y for equation in equations}, model.history
    lags = {(int(lag), name) for e in regressions for term in e.terms for lag, name in _NAME.findall(term) if lag}
    lags = {(lag, name) for lag, name in lags if name in modelled}

    def drawn(text: str) -> str:
        def one(match: re.Match[str]) -> str:
            lag, name = match[1] or "0", match[2]
            return f"m{lag}_{name}" if name in modelled else f"{name}[t-{lag}]"

        return _NAME.sub(one, text).replace("*", ".*").replace("/", "./")

    def solved(equation: Equation) -> str:
        y, option, terms = equation
        if option == "=":
            return f"m0_{y} = {drawn(terms[0])}"
        products = (
            f"b{n}_{y} .* {f'log({drawn(term)})' if option == '$DL' else drawn(term)}"
            for n, term in enumerate(terms, 2)
            if not term.startswith("dum.")
        )
        return f"m0_{y} = {'' if option == '$LS' else 'exp'}({' + '.join([f'shock_{y}', *products])})"

    lines = ["set verbose off", "set seed 1", f'set workdir "{folder}"', "open data.csv --quiet", "genr time"]
    lines.append(f"smpl ; {model.periods[last - 1]}")
    lines.append(f"matrix E = zeros({last}, {len(regressions)})")
    for number, equation in enumerate(regressions, 1):
        lines += _estimated(equation, number, draws, model.periods[0])
    lines += ["smpl full", f"matrix bands = zeros({(len(model.periods) - last) * len(equations)}, 3)", "row = 0"]
    lines += [f"matrix m0_{name} = {name}[{last}] * ones({draws}, 1)" for name in sorted(modelled)]
    lines += [f"matrix m{lag}_{name} = {name}[{last - lag}] * ones({draws}, 1)" for lag, name in sorted(lags)]
    lines += [f"loop t = {last + 1}..{len(model.periods)}", f"matrix shocks = mnormal({draws}, {last}) * E"]
    lines += [f"m{lag}_{name} = m{lag - 1}_{name}" for lag, name in sorted(lags, reverse=True)]
    lines += [f"matrix shock_{e.y} = b1_{e.y} + shocks[,{number}]" for number, e in enumerate(regressions, 1)]
    for block in model.blocks:
        steps, tested = [solved(equation) for equation in block], f"m0_{block[-1].y}"
        check = [f"if maxc(abs({tested} ./ before - 1)) < 1e-7", "break", "endif"]
        lines += steps if len(block) == 1 else ["loop 200", f"matrix before = {tested}", *steps, *check, "endloop"]
    lines += [f"bands[row + {n},] = quantile(m0_{e.y}, {{0.1; 0.5; 0.9}})'" for n, e in enumerate(equations, 1)]
    return "\n".join([*lines, f"row += {len(equations)}", "endloop", 'mwrite(bands, "bands.csv")', ""])


def _estimated(equation: Equation, number: int, draws: int, first_year: int) -> list[str]:
    y, option, terms = equation
    lines = [f"series left = {y if option == '$LS' else f'log({y})'}"]
    for n, term in enumerate(terms):
        prefix, _, name = term.rpartition(".")
        value = f"{name}(-{prefix[3:]})" if prefix else name
        value = f"log({value})" if option == "$DL" else value
        lines.append(f"series x{n} = {f'time == {int(name) - first_year + 1}' if prefix == 'dum' else value}")
    return [
        *lines,
        f"ols left const {' '.join(f'x{n}' for n in range(len(terms)))} --quiet",
        "series u = misszero($uhat) * $sigma / sqrt($ess)",
        f"E[,{number}] = {{u}}",
        f"matrix b = $coeff' .+ mnormal({draws}, $ncoeff) * cholesky($vcv)'",
        *(f"matrix b{n}_{y} = b[,{n}]" for n in range(1, len(terms) + 2)),
    ]
