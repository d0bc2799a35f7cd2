"""Our charts in a sheet's drawing, which they share with the user's charts, pictures and shapes."""

from collections.abc import Sequence

from see_addin.areas import Written
from see_addin.books.chart_xml import EMU_PER_PIXEL, X_AXIS_ID, chart_xml
from see_addin.books.rules import is_unnamed, stored_text
from see_addin.books.xlsx.layout import SHEET_ORDER
from see_addin.books.xlsx.markup import RELATION_ID, RELATIONS, Element, child, parse, quote
from see_addin.books.xlsx.package import Package
from see_addin.books.xlsx.workbook import Tab
from see_addin.content import CHART_PREFIX, Chart

_DRAWINGML = "http://schemas.openxmlformats.org/drawingml/2006"
_NAMESPACES = f'xmlns:xdr="{_DRAWINGML}/spreadsheetDrawing" xmlns:a="{_DRAWINGML}/main"'
_TYPES = "application/vnd.openxmlformats-officedocument"
_USERS_KINDS = ("comments", "threadedComment", "table", "pivotTable", "ctrlProp", "control", "oleObject", "image")


def _our_anchors(package: Package, drawing: str, successors: Sequence[Chart] = ()) -> dict[str, Element]:
    """By the id of the relationship to their chart. A chart that the user has put in a group is theirs."""
    parts = {link.id: link.part for link in package.links(drawing, "chart")}
    ours, coming = {}, {chart.anchor: chart.title for chart in successors}
    for anchor in package.tree(drawing):
        label = anchor.find("{*}graphicFrame/*/{*}cNvPr")
        chart = anchor.find("{*}graphicFrame/*/*/{*}chart")
        if label is None or chart is None or chart.get(RELATION_ID) not in parts:
            continue
        name, link = label.get("name", ""), chart.get(RELATION_ID)
        marked = is_unnamed(name) and not len(label) and b'"%d"' % X_AXIS_ID in package.read(parts[link])
        title = coming.get(_corner(anchor)) if is_unnamed(name) else None
        replaced = title is not None and title == _title(package.tree(parts[link]))
        if name.startswith(CHART_PREFIX) or marked or replaced:
            ours[link] = anchor
    return ours


def _corner(anchor: Element) -> tuple[int, int]:
    return int(anchor.findtext("{*}from/{*}row", -1)), int(anchor.findtext("{*}from/{*}col", -1))


def _title(chart: Element) -> str:
    return "".join(text.text or "" for text in chart.iterfind("{*}chart/{*}title//{*}t"))


def carries_users_objects(package: Package, sheet: str) -> bool:
    """Whether the sheet has a chart, picture, shape, control, comment, table or pivot that is not ours."""
    for link in package.links(sheet):
        if link.part not in package:
            continue
        if link.kind == "drawing":
            if len(package.tree(link.part)) > len(_our_anchors(package, link.part)):
                return True
        elif link.kind in _USERS_KINDS:
            return True
    return False


def replace_charts(package: Package, tab: Tab, sheet_root: Element, charts: list[Chart], written: Written) -> None:
    drawing = package.linked(tab.part, "drawing")
    if drawing is None:
        if not charts:
            return
        empty = f"<xdr:wsDr {_NAMESPACES}/>".encode()
        drawing = package.create("xl/drawings/drawing{}.xml", f"{_TYPES}.drawing+xml", empty)
        child(sheet_root, "drawing", SHEET_ORDER).set(RELATION_ID, package.link(tab.part, "drawing", drawing))
    elif not charts and not _our_anchors(package, drawing):
        return
    root = package.edit(drawing)
    earlier = _our_anchors(package, drawing, charts)
    for anchor in earlier.values():
        root.remove(anchor)
    package.unlink(drawing, earlier)
    last_id = max((int(label.get("id", 0)) for label in root.iter("{*}cNvPr")), default=1)
    for number, chart in enumerate(charts, last_id + 1):
        content = chart_xml(chart, tab.name, written)
        part = package.create("xl/charts/chart{}.xml", f"{_TYPES}.drawingml.chart+xml", content)
        root.append(_anchor(chart, number, package.link(drawing, "chart", part)))
    if not len(root):
        sheet_root.remove(child(sheet_root, "drawing", SHEET_ORDER))
        package.unlink(tab.part, [link.id for link in package.links(tab.part, "drawing")])


def _anchor(chart: Chart, number: int, link: str) -> Element:
    name = CHART_PREFIX + chart.name.removeprefix(CHART_PREFIX)
    width, height = (pixels * EMU_PER_PIXEL for pixels in chart.size)
    return parse(
        f"<xdr:oneCellAnchor {_NAMESPACES}><xdr:from><xdr:col>{chart.anchor[1]}</xdr:col><xdr:colOff>0</xdr:colOff>"
        f"<xdr:row>{chart.anchor[0]}</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:from>"
        f'<xdr:ext cx="{width}" cy="{height}"/><xdr:graphicFrame macro=""><xdr:nvGraphicFramePr>'
        f'<xdr:cNvPr id="{number}" name="{quote(stored_text(name))}" descr="{quote(stored_text(chart.title))}"/>'
        '<xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr><xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>'
        f'<a:graphic><a:graphicData uri="{_DRAWINGML}/chart">'
        f'<c:chart xmlns:c="{_DRAWINGML}/chart" xmlns:r="{RELATIONS}" r:id="{link}"/>'
        "</a:graphicData></a:graphic></xdr:graphicFrame><xdr:clientData/></xdr:oneCellAnchor>"
    )
