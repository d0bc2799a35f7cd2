"""All option types, and the reading of an Option Type cell."""

import re
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from see_addin import options
from see_addin.cells import plain
from see_addin.expressions.tokens import split_list
from see_addin.options.base import Option
from see_addin.problems import SeeError, did_you_mean

Arguments = dict[str, list[str]]

_CODE = re.compile(r"[\s,;]*(=|\$?\s*[A-Za-z]\w*)\s*")
_BRACKET = re.compile(r'"[^"]*"|\[[^\]]*\]|[()]')


@cache
def registry() -> dict[str, Option]:
    """By code, without the $."""
    modules = (import_module(f"{options.__name__}.{module.name}") for module in iter_modules(options.__path__))
    return {option.code: option for module in modules for option in getattr(module, "OPTIONS", ())}


def combines(method: Option, option: Option) -> bool:
    return option.code in method.accepts or method.code in option.joins


def read_options(text: str) -> tuple[Option, Arguments]:
    """A cell's method, and the arguments of each of its codes."""
    arguments = _read_codes(plain(text))
    chosen = [registry()[code] for code in arguments]
    methods = [option for option in chosen if option.estimate] or [registry()["LS"]]
    method = next((first for first in methods if all(m is first or combines(first, m) for m in methods)), methods[0])
    for option in chosen:
        if option is not method and not combines(method, option):
            hosts = [f"${host.code}" for host in registry().values() if host.estimate and combines(host, option)]
            remedy = f"It goes with {', '.join(hosts)}." if hosts and not option.estimate else "Keep one of them."
            raise SeeError(f"${option.code} does not combine with ${method.code}.", remedy)
        if rival := next((code for code in option.excludes if code in arguments and code != option.code), None):
            raise SeeError(f"${option.code} does not combine with ${rival}.", "Keep one of them.")
    return method, arguments


def _read_codes(text: str) -> Arguments:
    arguments: Arguments = {}
    position = 0
    while text[position:].strip(" ,;"):
        match = _CODE.match(text, position)
        typed = match[1] if match else text[position:].strip(" ,;")
        code = "EQ" if typed == "=" else typed.lstrip("$ ").upper()
        if not match or code not in registry():
            suggestion = did_you_mean(f"${code}", (f"${known}" for known in registry()))
            raise SeeError(
                f"{typed[:40]} is not an option type.", suggestion or "Press Help, or run see-addin new, for a list."
            )
        if code in arguments:
            raise SeeError(f"${code} stands twice.", "Give it once, with all its arguments.")
        inside, position = _bracketed(text, match.end())
        arguments[code] = split_list(inside) if inside.strip() else []
        option = registry()[code]
        if not option.arguments[0] <= len(arguments[code]) <= option.arguments[1] or "" in arguments[code]:
            raise SeeError(f"${code} has the wrong number of arguments.", f"Type it as in {option.usage}.")
    return arguments


def _bracketed(text: str, position: int) -> tuple[str, int]:
    """What stands in the brackets that open here, if any do, and where they end."""
    if not text.startswith("(", position):
        return "", position
    depth = 0
    for match in _BRACKET.finditer(text, position):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if depth == 0:
            return text[position + 1 : match.start()], match.end()
    raise SeeError(f"A closing bracket is missing in {text[:60]}.")
