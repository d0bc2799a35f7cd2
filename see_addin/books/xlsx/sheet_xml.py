"""A worksheet part, split into its cells, which are handled as text for speed, and the small tree around them."""

import re
from dataclasses import dataclass
from zipfile import BadZipFile

from lxml import etree

from see_addin.areas import parse_area
from see_addin.books.xlsx.markup import MAIN, Element, find, parse, serialize
from see_addin.cells import address

ROW, CELL = b'<row r="', b'<c r="'
_OPEN, _CLOSE, _EMPTY = b"<sheetData>", b"</sheetData>", b"<sheetData/>"
_UNUSUAL = [re.compile(pattern) for pattern in (rb'<c(?! r="[A-Z]+\d)[\s>/]', rb'<row(?! r=")[\s>/]', rb"<!")]


def _is_plain(xml: bytes) -> bool:
    head = xml[:100].lower()
    return (
        (b"encoding" not in head or b"utf-8" in head)
        and (_OPEN in xml and xml.rfind(_CLOSE) > 0 or _EMPTY in xml)
        and not any(pattern.search(xml) for pattern in _UNUSUAL)
    )


def _lead_with(element: Element, place: str) -> None:
    others = {key: value for key, value in element.items() if key != "r"}
    element.attrib.clear()
    element.set("r", place)
    element.attrib.update(others)


def plain(xml: bytes) -> bytes:
    """The sheet as Excel spells it: UTF-8, no namespace prefix, and every row and cell opening with its address."""
    if _is_plain(xml):
        return xml
    old = parse(xml)
    declared = (pair for element in old.iter("{*}worksheet", "{*}row", "{*}c") for pair in element.nsmap.items())
    prefixes = {prefix: name for prefix, name in declared if prefix and name != MAIN}
    root = etree.Element(old.tag, old.attrib, {None: MAIN, **prefixes})
    root.extend(old)
    data = find(root, "sheetData")
    if data is None:
        raise BadZipFile("a worksheet has no place for cells")
    number = 0
    for row in data:
        first = next((parse_area(cell.get("r")).bottom for cell in row if cell.get("r")), number + 1)
        number = int(row.get("r") or first)
        _lead_with(row, str(number))
        column = -1
        for cell in row.iterfind("{*}c"):
            column = parse_area(cell.get("r")).left if cell.get("r") else column + 1
            _lead_with(cell, address(number - 1, column))
    xml = serialize(root)
    if not _is_plain(xml):
        raise BadZipFile("a worksheet is not in Excel's format")
    return xml


def cell_around(xml: bytes, position: int) -> tuple[int, int, bytes]:
    """The row and column of the cell that holds that position, and the cell's text up to there."""
    start = xml.rindex(CELL, 0, position)
    area = parse_area(xml[start + len(CELL) : xml.index(b'"', start + len(CELL))].decode())
    return area.top, area.left, xml[start:position]


@dataclass
class SheetXml:
    root: Element  # with an empty sheetData
    rows: bytes

    @classmethod
    def split(cls, xml: bytes) -> "SheetXml":
        xml = plain(xml)
        start, end = xml.find(_OPEN), xml.rfind(_CLOSE)
        if start < 0:
            return cls(parse(xml), b"")
        return cls(parse(xml[:start] + _EMPTY + xml[end + len(_CLOSE) :]), xml[start + len(_OPEN) : end])

    def joined(self) -> bytes:
        before, after = serialize(self.root).split(_EMPTY)
        return b"".join((before, _OPEN, self.rows, _CLOSE, after))
