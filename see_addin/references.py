"""References inside formula text: which sheets they name, and how they follow a rename or a move."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from see_addin.areas import overlap, parse_area, widened
from see_addin.cells import MAX_COLUMNS, MAX_ROWS, Area, column_index, column_letters, sheet_prefix

_TEXT = r'"(?:[^"]|"")*"'
_QUOTED = r"'(?:[^']|'')*'"
_BRACKETS = r"\[(?:'.|[^\[\]'])*\]"
_NESTED = rf"\[(?:'.|[^\[\]']|{_BRACKETS})*\]"
_NAME = r"""[^\s'"!:,;()\[\]{}+\-*/^&=<>%#@$]+"""
_SHEETS = re.compile(
    rf"{_TEXT}|#REF!|{_BRACKETS}(?:{_NAME}(?::{_NAME})?!)?"  # text, and sheets of other workbooks, are passed over
    rf"|(?P<sheets>{_QUOTED}|(?![A-Z]{{0,3}}\d+:){_NAME}(?::{_NAME})?)!|{_QUOTED}|{_NAME}"
)
_CELLS = re.compile(r"[$A-Z\d:]+(?![\w.])")
_ADDRESS = r"(?:\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(!\[])"
_ADDRESSES = re.compile(rf"{_TEXT}|{_QUOTED}|{_BRACKETS}|(?P<address>{_ADDRESS})|{_NAME}")
_REFERENCES = re.compile(
    rf"{_TEXT}|(?P<book>{_BRACKETS})?(?:(?P<sheets>{_QUOTED}|{_NAME})!)?(?P<area>{_ADDRESS}(?::{_ADDRESS})?)"
    rf"|{_QUOTED}|{_BRACKETS}|{_NAME}"
)
_WORDS = re.compile(
    rf"{_TEXT}|{_BRACKETS}(?:{_NAME}!{_NAME})?|(?:(?:{_QUOTED}|{_NAME})!)?{_ADDRESS}"
    rf"|(?P<word>(?:(?:{_QUOTED}|{_NAME})!)?(?![\d.]){_NAME})(?P<call>\()?|{_QUOTED}|{_NAME}"
)
_PIECES = re.compile(rf"{_TEXT}|{_QUOTED}|{_NESTED}|{_NAME}\(?|.", re.DOTALL)
_HEADER = r"(?![#@])(?:'.|[^\[\]'])+"
_TABLE_COLUMNS = re.compile(rf"\[@?(?P<first>{_HEADER})\](?::\[(?P<last>{_HEADER})\])?")
_TABLES = re.compile(rf"{_TEXT}|{_QUOTED}!|(?P<table>{_NAME})?(?P<parts>{_NESTED})(?!!|{_NAME}!)|{_NAME}")


def _names(prefix: str) -> list[str]:
    """The sheet that a prefix names, or the two ends of a span of sheets."""
    return (prefix[1:-1].replace("''", "'") if prefix[0] == "'" else prefix).split(":")


def sheets_named(formula: str) -> set[str]:
    """The sheets of this workbook that a formula refers to, in lower case."""
    return {name.lower() for prefix in _SHEETS.findall(formula) if prefix for name in _names(prefix)}


def refers_to(formula: str, sheet: str, within: Area | None = None) -> bool:
    """Whether a formula refers to that sheet of this workbook, or to that area of it."""
    for match in _SHEETS.finditer(formula):
        if match["sheets"] and sheet.lower() in map(str.lower, _names(match["sheets"])):
            cells = _CELLS.match(formula, match.end())
            if within is None or (cells and overlap(parse_area(cells[0]), within)):
                return True
    return False


def areas_named(formula: str, sheet: str, floating: bool = False) -> Iterator[tuple[str, Area]]:
    """The sheet and area of each address in a formula on that sheet. Defined names and tables are passed over.

    A defined name's formula is ``floating``: a row or column without a $ depends on where it is used, so may be any.
    """
    for match in _REFERENCES.finditer(formula):
        if (text := match["area"]) and not match["book"]:
            area = parse_area(text)
            if floating:
                area = widened(area, bool(re.search(r"(?<![$\d])\d", text)), bool(re.search("(?<![$A-Z])[A-Z]", text)))
            yield from ((name, area) for name in (_names(match["sheets"]) if match["sheets"] else [sheet]))


def split_name(text: str) -> tuple[str, str]:
    """The sheet, or "", and the name in ``'my sheet'!rate``."""
    prefix, _, name = text.rpartition("!")
    return prefix and _names(prefix)[0], name


def names_used(formula: str) -> list[tuple[str, str]]:
    """Each word that may be a defined name or a whole table, after the sheet that qualifies it, if one does."""
    words = (match for match in _WORDS.finditer(formula) if match["word"] and not match["call"])
    return [split_name(match["word"]) for match in words if not formula.startswith("[", match.end())]


def table_columns_named(formula: str) -> Iterator[tuple[str, list[str]]]:
    """The table, or "" as in ``[@GDP]``, of each reference to one, with the first and last header if it has any."""
    for match in _TABLES.finditer(formula) if "[" in formula else ():
        if match["parts"]:
            ends = _TABLE_COLUMNS.search(match["parts"])
            yield match["table"] or "", [re.sub("'(.)", r"\1", end) for end in (ends.groups() if ends else ()) if end]


def calls(formula: str, function: str) -> Iterator[list[str]]:
    """The arguments of each call of a function, given in upper case."""
    opened: list[tuple[str, list[int]]] = []  # each open bracket, and where its arguments start
    for piece in _PIECES.finditer(formula) if function in formula.upper() else ():
        if piece[0][-1] in "({":
            opened.append((piece[0].upper(), [piece.end()]))
        elif opened and piece[0] in ",)}":
            opened[-1][1].append(piece.end())
            if piece[0] != ",":
                bracket, starts = opened.pop()
                if bracket == f"{function}(":
                    yield [formula[start : end - 1].strip() for start, end in pairwise(starts)]


def renamer(renames: Mapping[str, str | None]) -> Callable[[str], str]:
    """What gives a formula the sheets' new names. A reference to a sheet whose new name is None becomes #REF!."""
    new_names = {old.lower(): new for old, new in renames.items()}

    def follow(match: re.Match[str]) -> str:
        if not match["sheets"]:
            return match[0]
        old = _names(match["sheets"])
        new = [new_names.get(name.lower(), name) for name in old]
        if new == old:
            return match[0]
        return "#REF!" if None in new else sheet_prefix(":".join(filter(None, new)))

    def rename(formula: str) -> str:
        if "!" not in formula:
            return formula
        followed = _SHEETS.sub(follow, formula)
        if followed != formula and "#REF!" in followed:
            return re.sub(rf"({_TEXT})|(?<=#REF!)[$A-Z\d:]+", r"\1", followed)
        return followed

    return rename


def mover(formula: str) -> Callable[[int, int], str]:
    """What gives the formula as it reads when copied so many rows down and columns to the right."""
    moving: list[tuple[bool, int]] = []

    def slot(match: re.Match[str]) -> str:
        if match[0][0] == "$":
            return match[0]
        is_row = match[0].isdigit()
        moving.append((is_row, int(match[0]) - 1 if is_row else column_index(match[0])))
        return "%s"

    template = _ADDRESSES.sub(
        lambda match: re.sub(r"\$?(?:[A-Z]+|\d+)", slot, match[0]) if match["address"] else match[0],
        formula.replace("%", "%%"),
    )

    def move(rows: int, columns: int) -> str:
        places = [
            (start + rows) % MAX_ROWS + 1 if is_row else column_letters((start + columns) % MAX_COLUMNS)
            for is_row, start in moving
        ]
        return template % tuple(places)

    return move
