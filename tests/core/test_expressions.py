"""Properties of the expression language."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.parser import Vocabulary, parse
from see_addin.expressions.render import to_formula, to_text
from see_addin.options.registry import read_options
from see_addin.periods import Axis
from see_addin.problems import SeeError
from tests.office import recalculated
from tests.workbooks import Formula, sheet_rows, write_book

VALUES = {"a": 2.5, "b": -3.0, "c": 0.0, "d": 0.1}
VOCABULARY = Vocabulary({key: key.upper() for key in VALUES}, Axis("quarterly", 8000, 1))
PIECES = [*'()[]",;+-*/^%<>=. $&{}', "A", "B", "1", "0.5", "1e400", "lag1.", "lag99999999999.", "dif.", "grw.", "cat."]
PIECES += ["dum.", "2000", "..", "Q1", "M13", "-02-30", "LN(", "IF(", "SUM(", "TIME", "²", "٣", "$DL", "$TG(", "$FIX("]


class Scope:
    axis, size = VOCABULARY.axis, 1

    def column(self, key):
        return np.array([VALUES[key]])


def value_of(node):
    return float(evaluate(node, Scope())[0])


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_tree_or_an_error(text):
    for read in (lambda: value_of(parse(text, VOCABULARY)), lambda: read_options(text)):
        try:
            assert read() is not None
        except SeeError as error:
            assert error.problem.cause


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", 4),
        ("0-2^2", -4),
        ("2^3^2", 64),
        ("2^-1", 0.5),
        ("200%^2", 4),
        ("1+2>2", 1),
        ("8/4/2", 1),
        ("0.1+0.2=0.3", 1),
        ("ROUND(2.5)+ROUND(-0.5)", 2),
        ("ROUND(1.005, 2)", 1.01),
        ("CEILING(0.1*3, 0.1)", 0.3),
        ("FLOOR(-2.5, 2)", -4),
        ("AVERAGE(A; B; 2)", 0.5),
        ("IF(C, 1/C, 7)", 7),
        ('"Air" = "AIR "', 1),
        ("EXP(LN(C))", np.nan),
        ("1/(1/C)", np.nan),
    ],
)
def test_excels_results(text, expected):
    assert value_of(parse(text, VOCABULARY)) == approx(expected, nan_ok=True)


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["A", "B", "C", "D", "2", "0.3", "-1.5", "40%"])
    x, y, z = (random_expression(rng, rng.integers(depth)) for _ in range(3))
    forms = [f"{x}{sign}{y}" for sign in "+-*/"] + [f"({x}){sign}({y})" for sign in "+-*/"]
    forms += [f"({x}{sign}{y})" for sign in [*"<=>", "<>", "<=", ">="]]
    forms += [f"-{x}", f"-({x})", f"({x})%", f"({x})^2", f"A^-({x})", f"IF({x},{y},{z})", f"IF({x},{y})"]
    forms += [f"{name}({x})" for name in ("LN", "LOG10", "EXP", "SQRT", "ABS", "NOT", "ROUND", "CEILING", "FLOOR")]
    forms += [f"{name}({x},{y},{z})" for name in ("MIN", "MAX", "SUM", "AVERAGE", "AND", "OR")]
    return rng.choice([*forms, f"ROUND({x},1)", f"CEILING({x},0.25)", f"FLOOR({x},2)"])


def test_from_tree_to_formula_to_value(tmp_path):
    rng = np.random.default_rng(0)
    texts = [str(random_expression(rng, 4)) for _ in range(1500)]
    trees = [parse(text, VOCABULARY) for text in texts]
    formulas = [to_formula(tree, lambda leaf: f"{leaf.name}1") for tree in trees]
    path = write_book(
        tmp_path / "a.xlsx", {"s": [list(VALUES.values()), *([Formula(f"={text}", 0)] for text in formulas)]}
    )
    for text, tree, (theirs, *_) in zip(texts, trees, sheet_rows(recalculated(path, None)[0], "s")[1:], strict=True):
        expected = approx(np.nan if isinstance(theirs, str) else float(theirs), rel=1e-10, abs=1e-14, nan_ok=True)
        assert value_of(tree) == expected, text
        assert value_of(parse(to_text(tree), VOCABULARY)) == expected, text
