"""From text to a tree, in Excel's syntax and precedence."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from see_addin.cells import key_of, plain
from see_addin.expressions import tree
from see_addin.expressions.functions import DEFAULTS, FUNCTIONS
from see_addin.expressions.tokens import Token, tokenize, where
from see_addin.expressions.tree import Calendar, Call, Category, Node, Number, Text, Variable, call
from see_addin.periods import MAX_PERIODS, Axis
from see_addin.problems import SeeError, did_you_mean

MAX_NESTING = 100
MAX_DEPTH = 200
MAX_NODES = 50_000

_STRENGTH = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
_PREFIX = re.compile(r"(lag\d{1,9}|dif|grw|cat)\.", re.IGNORECASE)
_PLAIN_LAG = re.compile(r"lag(\d\d?)\.(\w+)")
_FUNCTION_NAMES = [*filter(str.isupper, FUNCTIONS), "SUM", "AVERAGE"]


@dataclass(frozen=True)
class Vocabulary:
    """What names can mean. ``names`` maps keys to spellings; a case table has no ``axis``.

    ``unknown``, if given, supplies the tree for a name that is not among them.
    """

    names: Mapping[str, str]
    axis: Axis | None
    sheet: str = "data"
    unknown: Callable[[str], Node] | None = None


def parse(source: str, vocabulary: Vocabulary) -> Node:
    """The tree of an expression, or a SeeError that says where it goes wrong."""
    source = plain(source)
    if (key := source.casefold()) in vocabulary.names:
        return Variable(key, vocabulary.names[key])
    if (match := _PLAIN_LAG.fullmatch(key)) and match[2] in vocabulary.names and vocabulary.axis:
        return Variable(match[2], vocabulary.names[match[2]], int(match[1]))  # the commonest term but a name
    node = _Parser(source, vocabulary).whole()
    _check_shape(node)
    return node


def _check_shape(node: Node) -> int:
    """Refuse a tree that is too big to handle, or has ``cat.`` inside it. Returns its number of nodes."""
    level, size = [node.of if isinstance(node, Category) else node], 0
    for _ in range(MAX_DEPTH):
        size += len(level)
        if not level:
            return size
        if size > MAX_NODES:
            break
        if any(type(inner) is Category for inner in level):
            raise SeeError("cat. must be a whole term, as it stands for several.", 'For one level, type X="label".')
        level = [arg for inner in level if type(inner) is Call for arg in inner.args]
    raise SeeError("This expression is too long or too deeply nested.", "Split it over several identities.")


class _Parser:
    def __init__(self, source: str, vocabulary: Vocabulary) -> None:
        self.source = source
        self.vocabulary = vocabulary
        self.tokens = tokenize(source)[::-1]
        self.nesting = 0
        self.separators: set[str] = set()

    def whole(self) -> Node:
        node = self.expression()
        if (token := self.tokens[-1]).kind != "end":
            remedy = {
                ")": "It closes no bracket.",
                ",": "Use a point for decimals, no separator for thousands, and a column for each term.",
            }.get(token.text, "Put an operator before it, or square brackets around a name with spaces.")
            raise SeeError(f"{token.text} is not expected {where(self.source, token)}.", remedy)
        if len(self.separators) > 1:
            raise SeeError("Both , and ; separate arguments here.", "Use one of them, and a point for decimals.")
        return node

    def take(self, *signs: str) -> str:
        token = self.tokens[-1]
        return self.tokens.pop().text if token.kind == "sign" and token.text in signs else ""

    def expression(self, weakest: int = 1) -> Node:
        left, compared = self.operand(), False
        while (token := self.tokens[-1]).kind == "sign" and (strength := _STRENGTH.get(token.text, 0)) >= weakest:
            if compared and strength == 1:
                raise SeeError("One comparison follows another, as in 1 < X < 5.", "Type AND(1 < X, X < 5).")
            compared |= strength == 1
            if token.text in "+-":
                parts = [left]
                while sign := self.take("+", "-"):
                    part = self.expression(strength + 1)
                    parts.append(part if sign == "+" else Call("neg", (part,)))
                left = tree.total(*parts)
            else:
                left = Call(self.tokens.pop().text, (left, self.expression(strength + 1)))
        return left

    def operand(self) -> Node:
        """As in Excel, a sign and % bind tighter than ^, so -2^2 is 4."""
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        node = self.primary()
        if negative:
            node = Number(-node.value) if isinstance(node, Number) else Call("neg", (node,))
        while self.take("%"):
            node = Number(node.value / 100) if isinstance(node, Number) else call("/", node, 100)
        return node

    def primary(self) -> Node:
        if self.take("("):
            inside = self.bracketed()
            if len(inside) > 1:
                raise SeeError("A comma stands in brackets that belong to no function.", "Use a point for decimals.")
            return inside[0]
        token = self.tokens.pop()
        if token.kind == "number":
            if math.isinf(value := float(token.text)):
                raise SeeError(f"{token.text[:30]} is too large a number.")
            return Number(value)
        if token.kind == "text":
            return Text(token.text.replace('""', '"'))
        if token.kind == "name":
            return self.variable(token.text)
        if token.kind == "word":
            return self.word(token)
        raise SeeError(f"A name or number is missing {where(self.source, token)}.")

    def bracketed(self) -> list[Node]:
        """What stands between an opening bracket, already taken, and its partner."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise SeeError(f"Brackets are nested over {MAX_NESTING} deep.", "Split this over several identities.")
        inside = [self.expression()]
        while separator := self.take(",", ";"):
            self.separators.add(separator)
            inside.append(self.expression())
        if not self.take(")"):
            raise SeeError(f"A closing bracket is missing {where(self.source, self.tokens[-1])}.")
        self.nesting -= 1
        return inside

    def word(self, token: Token) -> Node:
        text, prefixes = token.text, []
        while text.casefold() not in self.vocabulary.names and (match := _PREFIX.match(text)):
            prefixes.append(match[1].lower())
            text = text[match.end() :]
        if len(prefixes) > MAX_NESTING:
            raise SeeError(f"Over {MAX_NESTING} prefixes stand before one name.")
        labelled = prefixes[:1] == ["cat"] and text.upper() not in _FUNCTION_NAMES
        if not text:
            if self.tokens[-1].kind == "word":
                raise SeeError(f"A space follows {token.text}", "Type the name right after the point.")
            node = self.primary()
        elif not labelled and self.take("("):
            node = self.function(text)
        else:
            node = self.named(text)
        for prefix in reversed(prefixes):
            node = self.category(node) if prefix == "cat" else self.over_time(prefix, node)
        return node

    def category(self, node: Node) -> Node:
        if not self.take("("):
            return Category(node)
        base, *rest = self.bracketed()
        if rest or not isinstance(base, Text | Number):
            raise SeeError("cat. takes one base level.", 'Type it as in cat.JOB("Researcher") or cat.SIZE(2).')
        return Category(node, base.value)

    def over_time(self, prefix: str, node: Node) -> Node:
        self.axis(f"{prefix}.")
        _check_shape(call("neg", node))
        if prefix.startswith("lag") and int(prefix[3:]) > MAX_PERIODS:
            raise SeeError(f"{prefix}. reaches back further than any time axis.")
        changes: dict[str, Callable[[Node], Node]] = {"dif": tree.difference, "grw": tree.growth}
        return (changes.get(prefix) or partial(tree.lagged, periods=int(prefix[3:])))(node)

    def function(self, text: str) -> Node:
        name = text.upper()
        if name == "LOG":
            raise SeeError("LOG is base 10 in Excel but natural in econometrics.", "Type LN or LOG10.")
        if name not in _FUNCTION_NAMES:
            if text.casefold() in self.vocabulary.names:
                raise SeeError(
                    f"{text} is a variable, not a function.", f"Type lag1.{text} for a lag, or * to multiply."
                )
            known = f"The functions are {', '.join(_FUNCTION_NAMES)}."
            raise SeeError(f"{text} is not a function.", did_you_mean(text, _FUNCTION_NAMES) or known)
        args = self.bracketed()
        if name in ("SUM", "AVERAGE"):
            return tree.total(*args) if name == "SUM" else call("/", tree.total(*args), len(args))
        function = FUNCTIONS[name]
        if not function.fewest <= len(args) <= function.most:
            wanted = function.most if function.fewest == function.most else f"{function.fewest} to {function.most}"
            raise SeeError(f"{name} has {len(args)} arguments here, but takes {wanted}.", "Use a point for decimals.")
        if name in DEFAULTS and len(args) < function.most:
            args.append(Number(DEFAULTS[name]))
        if function.logical and function.folds and len(args) == 1:
            args *= 2
        return Call(name, tuple(args))

    def named(self, text: str) -> Node:
        key = text.casefold()
        if key in self.vocabulary.names:
            return self.variable(text)
        if key in ("time", "trend"):
            self.axis(text)
            return Calendar("time" if key == "time" else "trend", text.upper())
        if key in ("true", "false"):
            return Number(float(key == "true"))
        return self.dummy(text) if key.startswith("dum.") else self.variable(text)

    def dummy(self, text: str) -> Node:
        axis = self.axis(text)
        season = re.fullmatch(r"([qm])(\d\d?)", text[4:].lower())
        if not season:
            return Calendar("span", text, *axis.span(text[4:]))
        months, number = 3 if season[1] == "q" else 1, int(season[2])
        if not 1 <= number * months <= 12 or axis.per_year * months < 12:
            raise SeeError(f"{text} is not a season of this {axis.frequency} axis.")
        return Calendar("season", text, (number - 1) * months + 1, number * months)

    def variable(self, name: str) -> Node:
        names, key = self.vocabulary.names, key_of(name)
        if key in names:
            return Variable(key, names[key])
        if self.vocabulary.unknown:
            return self.vocabulary.unknown(name)
        if re.match(r"(lag|dum|dif|grw)", key) and "." not in key:
            remedy = "A prefix ends with a point: lag1.GDP, dif.GDP, dum.1997."
        else:
            remedy = did_you_mean(name, names.values()) or "Add it there, or give it a row on the model sheet."
        raise SeeError(f"{name} is not on the {self.vocabulary.sheet} sheet.", remedy)

    def axis(self, term: str) -> Axis:
        if self.vocabulary.axis is None:
            raise SeeError(
                f"{term} needs a time axis, and the {self.vocabulary.sheet} sheet is read as a table of cases.",
                "An axis is a row of three or more periods right of the codes, or a column headed Year, Period "
                "or Date with each period once.",
            )
        return self.vocabulary.axis
