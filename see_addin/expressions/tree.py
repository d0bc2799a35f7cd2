"""Expression trees. Lags sit on the leaves, so ``dif.`` and ``grw.`` are plain arithmetic here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True, slots=True)
class Number:
    value: float


@dataclass(frozen=True, slots=True)
class Text:
    value: str


@dataclass(frozen=True, slots=True, eq=False)
class Coefficient:
    """An estimated number. Each is its own object, so that a stochastic simulation can redraw it.

    A ``shock`` is an equation's error term: 0 and unseen until it is drawn.
    """

    value: float
    t: float | None = None
    shock: bool = False


@dataclass(frozen=True, slots=True)
class Variable:
    key: str
    name: str = field(compare=False)
    lag: int = 0


@dataclass(frozen=True, slots=True)
class Calendar:
    """A function of the period alone. A span is 1 from ``first`` to ``last``; a season is 1 in those months."""

    kind: Literal["time", "trend", "span", "season"]
    name: str = field(compare=False)
    first: int = 0
    last: int = 0
    lag: int = 0


@dataclass(frozen=True, slots=True)
class Interpolated:
    """Straight lines through a variable's values in the ``anchors`` periods, the last one held."""

    variable: Variable
    anchors: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Category:
    """``cat.X``: a whole term that stands for one dummy per level."""

    of: "Node"
    base: float | str | None = None


@dataclass(frozen=True, slots=True)
class Call:
    """An operator or function of ``functions.FUNCTIONS``. ``+`` takes any number; ``a-b`` is ``a + neg(b)``."""

    function: str
    args: tuple["Node", ...]


Node = Number | Text | Coefficient | Variable | Calendar | Interpolated | Category | Call


def call(function: str, *args: Node | float) -> Call:
    return Call(function, tuple(Number(float(arg)) if isinstance(arg, float | int) else arg for arg in args))


def total(*parts: Node) -> Node:
    return parts[0] if len(parts) == 1 else Call("+", parts)


def minus(left: Node | float, right: Node | float) -> Call:
    return call("+", left, call("neg", right))


def is_call(node: Node, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def walk(node: Node) -> Iterator[Node]:
    """Every node, from left to right."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        if type(node) is Call:
            stack.extend(node.args[::-1])
        elif type(node) is Category:
            stack.append(node.of)


def variables(node: Node) -> list[Variable]:
    """The variables that a tree reads, each with its lag, in order and with repeats."""
    if type(node) is Call:
        return [leaf for arg in node.args if type(arg) is not Coefficient for leaf in variables(arg)]
    return [node] if type(node) is Variable else variables(node.of) if type(node) is Category else []


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with ``change`` applied to every leaf."""
    if type(node) is Call:
        return Call(node.function, tuple([rewrite(arg, change) for arg in node.args]))
    if type(node) is Category:
        return Category(rewrite(node.of, change), node.base)
    return change(node)


def lagged(node: Node, periods: int) -> Node:
    def shift(leaf: Node) -> Node:
        if type(leaf) is Variable:
            return Variable(leaf.key, leaf.name, leaf.lag + periods)
        return replace(leaf, lag=leaf.lag + periods) if type(leaf) is Calendar else leaf

    return rewrite(node, shift)


def difference(node: Node) -> Node:
    return minus(node, lagged(node, 1))


def growth(node: Node) -> Node:
    """In per cent."""
    return call("*", 100, minus(call("/", node, lagged(node, 1)), 1))


def as_change(node: Node) -> tuple[str, Node] | None:
    """``dif`` or ``grw``, and of what, if the tree is one of those."""
    if type(node) is not Call or len(node.args) != 2 or type(node.args[0]) is Coefficient:
        return None
    match node:
        case Call("+", (inner, Call("neg", (earlier,)))) if lag_between(inner, earlier) == 1:
            return "dif", inner
        case Call("*", (Number(100), Call("+", (Call("/", (inner, _)), _)))) if node == growth(inner):
            return "grw", inner
    return None


def lag_between(node: Node, earlier: Node) -> int | None:
    """By how many periods ``earlier`` is a lag of ``node``, if it is one."""
    here, there = variables(node), variables(earlier)
    if not here or len(here) != len(there) or here[0].key != there[0].key:
        return None
    periods = there[0].lag - here[0].lag
    return periods if lagged(node, periods) == earlier else None
