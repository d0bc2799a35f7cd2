"""The formulas in a sheet's XML. Excel stores a filled range once, in its first cell, and the rest share it."""

import re
from collections.abc import Callable, Iterator

from see_addin.areas import Written, parse_area
from see_addin.books.xlsx.markup import escape, unescape
from see_addin.books.xlsx.sheet_xml import cell_around
from see_addin.cells import address, column_index
from see_addin.references import mover

_FORMULA = re.compile(r'<c r="([A-Z]+)(\d+)"[^>]*+>\s*+<f([^>]*+)>([^<]*+)')
_SHARED = re.compile(rb'<f\s[^>]*?\bsi="(\d+)"[^>]*?(?:/>|>([^<]*)</f>)')
_ARRAY = re.compile(rb'<f\s(?=[^>]*?t="array")[^>]*?\bref="([^"]+)"')
_GROUP = re.compile(r'\bsi="(\d+)"')


def read_formulas(xml: bytes) -> dict[tuple[int, int], str]:
    formulas: dict[tuple[int, int], str] = {}
    masters: dict[str, tuple[int, int, Callable[[int, int], str]]] = {}
    sharing = []
    for letters, digits, attributes, text in _FORMULA.findall(xml.decode()) if b"<f" in xml else ():
        place = int(digits) - 1, column_index(letters)
        formulas[place] = unescape(text) if "&" in text else text
        if attributes and (group := _GROUP.search(attributes)):
            if text.strip():
                masters[group[1]] = *place, mover(formulas[place])
            else:
                sharing.append((place, group[1]))
    for place, number in sharing:
        if number in masters:
            row, column, move = masters[number]
            formulas[place] = move(place[0] - row, place[1] - column)
    return formulas


def _masters(rows: bytes) -> Iterator[re.Match[bytes]]:
    return (match for match in _SHARED.finditer(rows) if match[2] and match[2].strip())


def unshare_orphans(old_rows: bytes, rows: bytes) -> bytes:
    """Give its own formula to each cell that shared one with a cell that is no longer there."""
    if b' si="' not in rows:
        return rows
    kept = {match[1] for match in _masters(rows)}
    lost = {
        match[1]: (*cell_around(old_rows, match.start())[:2], mover(unescape(match[2].decode())))
        for match in _masters(old_rows)
        if match[1] not in kept
    }

    def own_formula(match: re.Match[bytes]) -> bytes:
        if match[1] not in lost:
            return match[0]
        first_row, first_column, move = lost[match[1]]
        row, column, _ = cell_around(rows, match.start())
        return f"<f>{escape(move(row - first_row, column - first_column))}</f>".encode()

    return _SHARED.sub(own_formula, rows) if lost else rows


def confine_arrays(rows: bytes, written: Written) -> bytes:
    """Keep to its first cell any array formula that would overwrite ours when it is recalculated."""

    def confine(match: re.Match[bytes]) -> bytes:
        area = parse_area(match[1].decode())
        if not written.hidden_by(area):
            return match[0]
        return match[0].replace(match[1], address(area.top, area.left).encode())

    return _ARRAY.sub(confine, rows)
