"""Cutting an expression into tokens."""

import re
from typing import NamedTuple

from see_addin.problems import SeeError

# A name may be in any script, so it is defined by what it cannot hold.
_LETTER = r"""[^\s\-+*/^%=<>(),;"\[\]&!:]"""
_PERIOD = rf"(?:{_LETTER}|(?<=\d)[-/:](?=\d\d|[Qq]\d))"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!{_LETTER}))
    | (?P<word>(?i:(?:lag\d+\.|dif\.|grw\.)*dum\.){_PERIOD}+ | {_LETTER}+)
    | \[(?P<name>[^\]]+)\]
    | "(?P<text>(?:[^"]|"")*)"
    | (?P<sign><>|<=|>=|[-+*/^%=<>(),;])
    | (?P<stray>\S))""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def tokenize(source: str) -> list[Token]:
    """The tokens, and then one of kind ``end``."""
    tokens = []
    for match in _TOKEN.finditer(source):
        kind = match.lastgroup or ""
        token = Token(kind, match[kind], match.start(kind))
        if kind == "stray":
            unclosed = {"[": "Close the name with ].", '"': 'Close the text with ".'}
            remedy = unclosed.get(token.text, "Put a name that has signs in it in square brackets: [R&D].")
            raise SeeError(f"{token.text} cannot stand {where(source, token)}.", remedy)
        tokens.append(token)
    return [*tokens, Token("end", "", len(source))]


def where(source: str, token: Token) -> str:
    """The place of a token, for a message."""
    start = max(0, token.position - 30)
    excerpt = "…" * (start > 0) + source[start : start + 60] + "…" * (start + 60 < len(source))
    return f"at the end of {excerpt}" if token.kind == "end" else f"at character {token.position + 1} of {excerpt}"


def split_list(source: str) -> list[str]:
    """The items of a list, cut at the commas and semicolons that no brackets or quotes enclose."""
    items, depth, start = [], 0, 0
    for match in re.finditer(r'"[^"]*"|\[[^\]]*\]|[(),;]', source):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if depth == 0 and match[0] in ",;":
            items.append(source[start : match.start()].strip())
            start = match.end()
    return [*items, source[start:].strip()]
