"""Every place in a file that can refer to a sheet: to see whether any does, and to follow a rename or deletion."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from see_addin.books.xlsx.markup import escape, quote, unescape
from see_addin.books.xlsx.package import Package, links_part
from see_addin.books.xlsx.workbook import Workbook
from see_addin.cells import Area
from see_addin.references import refers_to, renamer

_KINDS = (
    *("officeDocument", "worksheet", "xlMacrosheet", "chart", "chartEx", "chartUserShapes", "drawing", "vmlDrawing"),
    *("table", "ctrlProp", "pivotCacheDefinition"),
)
_ELEMENTS = rb"f|formula[12]?|definedName|calculatedColumnFormula|totalsRowFormula|Fmla(?:Link|Range|Txbx|Pict)"
_ATTRIBUTES = rb"location|textlink|linkedCell|listFillRange|fmla(?:Link|Range|Txbx|Group)|cellRange"
#: Each gives what leads up to a formula, then the formula.
_IN_TEXT = re.compile(rb"(<(?:\w+:)?(?:%b)(?:\s[^>]*)?>)([^<!]*+![^<]*+)" % _ELEMENTS)
_IN_ATTRIBUTE = re.compile(
    rb'(\s(?:(?:%b)="|type="(?:formula|num)" val="|Target="\#))([^"<]*)(?="[^<>]*>)' % _ATTRIBUTES
)
#: These give a bare sheet name: the source of a pivot or a consolidation in this workbook, and a pivot chart's table.
_SOURCE = re.compile(rb'(<(?:\w+:)?(?:worksheetSource|rangeSet|dataRef)(?![^>]*:id=)\s[^>]*?\bsheet=")([^"]*)')
_PIVOT_CHART = re.compile(rb"(<(?:\w+:)?pivotSource>\s*<(?:\w+:)?name>(?:\[[^\]<]*\])?)([^<]*)(?=!)")


def _candidates(package: Package, sheets: Iterable[str], avoiding: Collection[str] = ()) -> Iterator[tuple[str, bytes]]:
    """The parts that may mention those sheets, told by a piece of each name that XML has just one way to spell."""
    clues = [max(re.split(r"[^a-z0-9._-]", name.lower()), key=len).encode() for name in sheets]
    for part, kind in package.reachable([""], avoiding).items():
        for name in (part, links_part(part)) if kind in _KINDS else ():
            if name in package:
                xml = package.read(name)
                lower = xml.lower() if b"!" in xml or b' sheet="' in xml else b""
                if lower and any(clue in lower for clue in clues):
                    yield name, xml


def _text(match: re.Match[bytes]) -> str:
    """Nothing for a link that leads into another file."""
    xml, start = match.string, match.start()
    if b"location" in match[1] and b':id="' in xml[xml.rindex(b"<", 0, start) : xml.index(b">", start)]:
        return ""
    return unescape(match[2].decode(errors="surrogateescape"))


def is_mentioned(workbook: Workbook, sheet: str, ignoring: list[str], within: Area | None) -> bool:
    ignored = [workbook.tabs[name.lower()] for name in (sheet, *ignoring) if name.lower() in workbook.tabs]
    name = sheet.lower()
    owners = {tab.name for tab in ignored}
    if any(refers_to(text, sheet, within) for (owner, _), text in workbook.names().items() if owner not in owners):
        return True
    for part, xml in _candidates(workbook.package, [sheet], [tab.part for tab in ignored]):
        if part != workbook.part and (
            any(refers_to(_text(m), sheet, within) for site in (_IN_TEXT, _IN_ATTRIBUTE) for m in site.finditer(xml))
            or any(name == _text(m).lower() for m in _SOURCE.finditer(xml))
        ):
            return True
    return False


def _rewrite(site: re.Pattern[bytes], xml: bytes, change: Callable[[str], str], spell: Callable[[str], str]) -> bytes:
    def replace(match: re.Match[bytes]) -> bytes:
        old = _text(match)
        new = change(old)
        return match[0] if new == old else match[1] + spell(new).encode(errors="surrogateescape")

    return site.sub(replace, xml)


def follow(package: Package, renames: Mapping[str, str | None]) -> None:
    """Point every reference at the sheets' new names. A sheet whose new name is None is gone."""
    in_formula = renamer(renames)
    new_names = {old.lower(): new for old, new in renames.items()}

    def bare(name: str) -> str:
        return new_names.get(name.lower()) or name

    for part, old in _candidates(package, renames):
        xml = _rewrite(_IN_TEXT, old, in_formula, escape)
        xml = _rewrite(_IN_ATTRIBUTE, xml, in_formula, quote)
        xml = _rewrite(_SOURCE, xml, bare, quote)
        xml = _rewrite(_PIVOT_CHART, xml, bare, escape)
        if xml != old:
            package.write(part, xml)
