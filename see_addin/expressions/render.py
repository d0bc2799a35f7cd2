"""A tree as text for people, or as an Excel formula."""

import re
from collections.abc import Callable

from see_addin.expressions.functions import FUNCTIONS
from see_addin.expressions.tree import (
    Calendar,
    Call,
    Category,
    Coefficient,
    Interpolated,
    Node,
    Number,
    Text,
    Variable,
    as_change,
)

_COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_STRENGTH = {"*": _PRODUCT, "/": _PRODUCT, "^": _POWER} | dict.fromkeys(["=", "<>", "<", "<=", ">", ">="], _COMPARISON)
_BARE_NAME = re.compile(r"""[^\s\-+*/^%=<>(),;"\[\]&!:]*[^\s\-+*/^%=<>(),;"\[\]&!:\d.][^\s\-+*/^%=<>(),;"\[\]&!:]*""")

Leaf = Callable[[Node], str]


def to_text(node: Node, t_values: bool = False) -> str:
    """In the language of the model sheet, with estimates rounded and, on request, their t-values in brackets."""

    def leaf(node: Node) -> str:
        if isinstance(node, Variable | Calendar):
            name = node.name if isinstance(node, Calendar) or _BARE_NAME.fullmatch(node.name) else f"[{node.name}]"
            return f"lag{node.lag}.{name}" if node.lag else name
        if isinstance(node, Coefficient):
            return f"{node.value:.6g}" + (f" ({node.t:.2f})" if t_values and node.t is not None else "")
        if isinstance(node, Category):
            return f"cat.{to_text(node.of)}"
        if isinstance(node, Interpolated):
            return f"straight lines between the typed values of {node.variable.name}"
        return literal(node)

    return _Writer(leaf, excel=False).write(node, _COMPARISON)


def to_formula(node: Node, leaf: Leaf) -> str:
    """Without the ``=``. ``leaf`` gives the reference or number for each leaf that depends on the period."""

    def any_leaf(node: Node) -> str:
        return literal(node) if isinstance(node, Number | Coefficient | Text) else leaf(node)

    return _Writer(any_leaf, excel=True).write(node, _COMPARISON)


def literal(node: Node) -> str:
    if isinstance(node, Text):
        return '"' + node.value.replace('"', '""') + '"'
    assert isinstance(node, Number | Coefficient)
    return number_text(node.value)


def number_text(value: float) -> str:
    """Excel reads 15 digits of a number in a formula."""
    return f"{value + 0.0:.15G}"


class _Writer:
    def __init__(self, leaf: Leaf, excel: bool) -> None:
        self.leaf = leaf
        self.excel = excel
        self.space = "" if excel else " "

    def write(self, node: Node, needed: int, condition: bool = False) -> str:
        """In brackets if it binds less tightly than ``needed``."""
        if type(node) is not Call:
            text = self.leaf(node)
            return f"({text})" if needed > _PRODUCT and text.startswith("-") else text
        if not self.excel and (change := as_change(node)):
            return f"{change[0]}.{self.write(change[1], _ATOM)}"
        text, strength = self.call(node)
        if self.excel and not condition and FUNCTIONS[node.function].logical:
            # Excel's TRUE is no number to MIN, MAX or a comparison.
            text, strength = f"IF({text},1,0)", _ATOM
        return f"({text})" if strength < needed else text

    def call(self, node: Call) -> tuple[str, int]:
        function, args = node.function, node.args
        if function == "+":
            return self.sum(args), _SUM
        if function == "neg":
            return "-" + self.write(args[0], _ATOM), _SUM
        if strength := _STRENGTH.get(function):
            # A signed base goes in brackets, as people and Excel read -2^2 differently.
            return self.write(args[0], strength) + function + self.write(args[1], strength + 1), strength
        if function in _STRENGTH:
            return self.write(args[0], _SUM) + function + self.write(args[1], _SUM), _COMPARISON
        conditions = 1 if function == "IF" else len(args) if FUNCTIONS[function].logical else 0
        inside = [self.write(arg, _COMPARISON, number < conditions) for number, arg in enumerate(args)]
        return f"{function}({f',{self.space}'.join(inside)})", _ATOM

    def sum(self, args: tuple[Node, ...]) -> str:
        parts: list[str] = []
        for arg in args:
            if type(arg) is Coefficient and arg.shock:
                continue
            if type(arg) is Call and arg.function == "neg" and parts:
                sign, text = "-", self.write(arg.args[0], _PRODUCT)
            else:
                sign, text = "+", self.write(arg, _PRODUCT if parts else _SUM)
            if parts and text.startswith("-"):
                sign, text = "+" if sign == "-" else "-", text[1:]
            parts.append(f"{self.space}{sign}{self.space}{text}" if parts else text)
        return "".join(parts)
