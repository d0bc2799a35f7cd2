"""The styles part. A style is appended only if none there means the same, so reruns do not make it grow."""

import re
from collections.abc import Hashable
from functools import cached_property

from see_addin.books.rules import ALARM_COLOR, ALARM_FILL, RULE_COLOR
from see_addin.books.xlsx.markup import MAIN, SHEET_TYPES, Element, add, child, fragment, local_name
from see_addin.books.xlsx.workbook import Workbook
from see_addin.content import Style

_ORDER = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs")
_NO_FILL = '<fill><patternFill patternType="none"/></fill>'
_NO_BORDER = "<border><left/><right/><top/><bottom/><diagonal/></border>"
#: What each list must start with, since cells without a style use these.
_FIRST = {
    "fonts": ['<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'],
    "fills": [_NO_FILL, '<fill><patternFill patternType="gray125"/></fill>'],
    "borders": [_NO_BORDER],
    "cellStyleXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'],
    "cellXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'],
    "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
}
_BUILT_IN = {0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 49: "@"}
_FIRST_CUSTOM_FORMAT = 164
_FLAGS = ("b", "i", "u", "strike", "outline", "shadow", "condense", "extend")
_DEFAULTS = {("horizontal", "general"), ("vertical", "bottom"), ("locked", "1"), ("locked", "true")}
_OFF = ("0", "false", "none")


def _meaning(element: Element, unseen: tuple[str, ...] = ()) -> Hashable:
    """What an element says, whichever way a program spells it; None if it says nothing."""
    name = local_name(element)
    if name in _FLAGS:
        value = element.get("val", "1")
        return None if value in _OFF else (name, "1" if value in ("true", "single") else value)
    if name in ("family", "charset", *unseen):
        return None
    said: set[Hashable] = {
        (key, value[-6:].upper() if key == "rgb" else "1" if value == "true" else value)
        for key, value in element.items()
        if (value not in _OFF or key in ("theme", "indexed", "locked")) and (key, value) not in _DEFAULTS
    }
    said.update(filter(None, (_meaning(inner, unseen) for inner in element)))
    return (name, frozenset(said)) if said else None


def _format_meaning(code: str) -> str:
    return re.sub(r"\\([-() ])", r"\1", code)


class Styles:
    def __init__(self, workbook: Workbook) -> None:
        package = workbook.package
        part = package.linked(workbook.part, "styles")
        if part is None:
            package.unlink(workbook.part, [link.id for link in package.links(workbook.part, "styles")])
            part = "xl/styles.xml"
            package.add(part, f"{SHEET_TYPES}.styles+xml", f'<styleSheet xmlns="{MAIN}"/>'.encode())
            package.link(workbook.part, "styles", part)
        self._root = package.edit(part)
        self._indexes: dict[Style, int] = {}
        for name, first in _FIRST.items():
            for xml in first[len(self._list(name)) :]:
                self._append(name, fragment(xml))
        # A solid fill hides its background colour.
        self._pieces = {
            name: [_meaning(entry, ("bgColor",)) for entry in self._list(name)]
            for name in ("fonts", "fills", "borders")
        }
        self._formats = _BUILT_IN | {
            int(entry.get("numFmtId")): _format_meaning(entry.get("formatCode", ""))
            for entry in self._root.iterfind("{*}numFmts/{*}numFmt")
        }
        self._known = {self._cell_meaning(xf): index for index, xf in reversed(list(enumerate(self._list("cellXfs"))))}

    def _list(self, name: str) -> Element:
        return child(self._root, name, _ORDER)

    def _append(self, name: str, entry: Element) -> int:
        entries = self._list(name)
        entries.append(entry)
        entries.set("count", str(len(entries)))
        return len(entries) - 1

    def _cell_meaning(self, xf: Element) -> Hashable:
        pieces = []
        for name, meanings in self._pieces.items():
            index = int(xf.get(name[:-1] + "Id", 0))
            pieces.append(meanings[index] if index < len(meanings) else index)
        number_format = self._formats.get(int(xf.get("numFmtId", 0)))
        return number_format, *pieces, xf.get("xfId", "0"), frozenset(filter(None, map(_meaning, xf)))

    def _piece(self, name: str, xml: str) -> int:
        entry = fragment(xml)
        meanings, meaning = self._pieces[name], _meaning(entry, ("bgColor",))
        if meaning not in meanings:
            meanings.append(meaning)
            self._append(name, entry)
        return meanings.index(meaning)

    def _number_format(self, code: str) -> int:
        meaning = _format_meaning(code)
        for number, known in self._formats.items():
            if known == meaning:
                return number
        in_rules = (int(entry.get("numFmtId")) for entry in self._root.iter("{*}numFmt"))
        number = 1 + max(_FIRST_CUSTOM_FORMAT - 1, *self._formats, *in_rules)
        self._formats[number] = meaning
        self._append("numFmts", add(self._list("numFmts"), "numFmt", numFmtId=number, formatCode=code))
        return number

    def index(self, style: Style) -> int:
        """The number that a cell gives for this style."""
        index = self._indexes.get(style)
        if index is None:
            xf = self._describe(style)
            meaning = self._cell_meaning(xf)
            if meaning not in self._known:
                self._known[meaning] = self._append("cellXfs", xf)
            index = self._indexes[style] = self._known[meaning]
        return index

    def _describe(self, style: Style) -> Element:
        font = (
            f'<font>{"<b/>" * style.bold}{"<i/>" * style.italic}{"<u/>" * style.underline}<sz val="{style.size}"/>'
            f'<color rgb="FF{style.color}"/><name val="Calibri"/><family val="2"/></font>'
        )
        solid = f'<fill><patternFill patternType="solid"><fgColor rgb="FF{style.fill}"/></patternFill></fill>'
        ruled = _NO_BORDER.replace("<bottom/>", f'<bottom style="thin"><color rgb="FF{RULE_COLOR}"/></bottom>')
        xf = fragment(
            f'<xf numFmtId="{self._number_format(style.number_format)}" fontId="{self._piece("fonts", font)}" '
            f'fillId="{self._piece("fills", solid if style.fill else _NO_FILL)}" '
            f'borderId="{self._piece("borders", ruled if style.rule_below else _NO_BORDER)}" xfId="0" '
            'applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1"/>'
        )
        alignment = {
            "horizontal": style.align or (style.indent and "left"),
            "vertical": style.wrap and "top",
            "wrapText": int(style.wrap),
            "indent": style.indent,
        }
        if any(alignment.values()):
            add(xf, "alignment", **{key: value for key, value in alignment.items() if value})
        return xf

    @cached_property
    def alarm(self) -> int:
        """The number that a conditional format gives for white on red."""
        for index, entry in enumerate(self._list("dxfs")):
            colors = [entry.find(path) for path in ("{*}font/{*}color", "{*}fill/*/{*}bgColor")]
            if [color is not None and color.get("rgb", "")[-6:] for color in colors] == [ALARM_COLOR, ALARM_FILL]:
                return index
        fill = f'<fill><patternFill><bgColor rgb="FF{ALARM_FILL}"/></patternFill></fill>'
        return self._append("dxfs", fragment(f'<dxf><font><b/><color rgb="FF{ALARM_COLOR}"/></font>{fill}</dxf>'))
