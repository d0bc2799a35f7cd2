"""Solving a left-hand side, such as ``dif.LN(ELEC)``, for its first variable."""

from see_addin.expressions.render import to_text
from see_addin.expressions.tree import Call, Node, Number, Variable, call, minus, total, variables
from see_addin.problems import SeeError


def subject(left: Node) -> Variable:
    """The variable that a left-hand side defines."""
    found = variables(left)
    if not found or found[0].lag:
        raise SeeError("Y must start with the variable that the row defines, without a lag.")
    return found[0]


def solve(left: Node, right: Node) -> Node:
    """What the subject of ``left`` equals, given that ``left = right``."""
    target, whole = subject(left), left
    while isinstance(left, Call):
        function, args = left.function, left.args
        place, *more = (number for number, arg in enumerate(args) if target in variables(arg))
        others = args[:place] + args[place + 1 :]
        undone = None if more else _undo(function, place, others, right)
        if undone is None:
            raise SeeError(
                f"{to_text(whole)} cannot be solved for {target.name}.",
                f"Let {target.name} stand once, with + - * / ^ LN LOG10 EXP SQRT dif. or grw. around it.",
            )
        left, right = args[place], undone
    return right


def _undo(function: str, place: int, others: tuple[Node, ...], right: Node) -> Node | None:
    match function, place, others:
        case "+", _, _:
            return total(right, *map(_opposite, others))
        case "neg", _, _:
            return _opposite(right)
        case "*", _, (factor,):
            return call("/", right, factor)
        case "/", 0, (divisor,):
            return call("*", right, divisor)
        case "/", 1, (dividend,):
            return call("/", dividend, right)
        case "^", 0, (exponent,) if exponent != Number(0):
            return call("^", right, call("/", 1, exponent))
        case "^", 1, (base,):
            return call("/", call("LN", right), call("LN", base))
        case "LN", _, _:
            return call("EXP", right)
        case "LOG10", _, _:
            return call("^", 10, right)
        case "EXP", _, _:
            return call("LN", right)
        case "SQRT", _, _:
            # A negative root has no solution; squaring it directly would hide that.
            return call("^", call("SQRT", right), 4)
    return None


def _opposite(node: Node) -> Node:
    return node.args[0] if isinstance(node, Call) and node.function == "neg" else call("neg", node)


def log_odds(node: Node, ceiling: float) -> Node:
    return call("LN", call("/", node, minus(ceiling, node)))


def logistic(node: Node, ceiling: float) -> Node:
    """The inverse of ``log_odds``."""
    return call("/", ceiling, call("+", 1, call("EXP", call("neg", node))))
