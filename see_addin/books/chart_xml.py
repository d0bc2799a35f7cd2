"""A chart as DrawingML text, with the values that it shows stored in it."""

from collections.abc import Iterable
from datetime import datetime
from html import escape
from itertools import cycle
from math import ceil

from see_addin.areas import Written
from see_addin.books.rules import stored_text
from see_addin.cells import Area, Value, column_letters, sheet_prefix
from see_addin.content import Chart, Line

#: The id of the x axis of every chart of ours. It marks them where openpyxl has dropped their names.
X_AXIS_ID = 736565001
EMU_PER_PIXEL = 9525
_Y_AXIS_ID = X_AXIS_ID + 1
_EMU_PER_POINT = 12700
_TURNED_AS_NEEDED = -60_000_000
_INK, _AXIS, _GRID = "404040", "A6A6A6", "E3E3E3"


def chart_xml(chart: Chart, sheet: str, written: Written) -> bytes:
    block = chart.block
    values = {place: run.values[index] for place, (run, index) in written.within(block).items()}

    def row_values(row: int) -> list[Value]:
        return [values.get((row, column)) for column in range(block.left + 1, block.right)]

    def row_data(row: int, may_be_text: bool = False) -> str:
        return _data(sheet, Area(row, block.left + 1, row + 1, block.right), row_values(row), may_be_text)

    x_data = row_data(block.top, may_be_text=True)
    rows = range(block.top + 1, block.bottom)
    series = "".join(
        f'<c:ser><c:idx val="{index}"/><c:order val="{index}"/>'
        f"<c:tx>{_texts(sheet, Area(row, block.left, row + 1, block.left + 1), [values.get((row, block.left))])}</c:tx>"
        f"{_series(chart.kind, line, x_data, row_data(row))}</c:ser>"
        for index, (row, line) in enumerate(zip(rows, cycle(chart.lines or [Line("1F4E79")])))
    )
    axes = _x_axis(chart, row_values(block.top)) + _y_axis(chart, values.values())
    legend = f'<c:legend><c:legendPos val="b"/><c:overlay val="0"/>{_lettering(0)}</c:legend>' if len(rows) > 1 else ""
    return (
        '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
        '<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" '
        'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><c:roundedCorners val="0"/>'
        f'<c:chart>{_title(chart.title, 12, bold=True)}<c:autoTitleDeleted val="{int(not chart.title)}"/>'
        f"<c:plotArea><c:layout/>{_plot(chart.kind, series)}{axes}"
        f'</c:plotArea>{legend}<c:plotVisOnly val="0"/><c:dispBlanksAs val="gap"/></c:chart>'
        f"<c:spPr>{_fill('FFFFFF')}{_stroke('D9D9D9')}</c:spPr></c:chartSpace>"
    ).encode()


def _reference(sheet: str, area: Area) -> str:
    ends = dict.fromkeys(f"${column_letters(column)}${area.top + 1}" for column in (area.left, area.right - 1))
    return f"<c:f>{escape(sheet_prefix(sheet), False)}{':'.join(ends)}</c:f>"


def _points(texts: list[str | None]) -> str:
    points = "".join(f'<c:pt idx="{index}"><c:v>{text}</c:v></c:pt>' for index, text in enumerate(texts) if text)
    return f'<c:ptCount val="{len(texts)}"/>{points}'


def _label(value: Value) -> str | None:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, float):
        return f"{value:.15g}"
    return None if value is None else escape(stored_text(str(value)), False)


def _texts(sheet: str, area: Area, values: list[Value]) -> str:
    points = _points([_label(value) for value in values])
    return f"<c:strRef>{_reference(sheet, area)}<c:strCache>{points}</c:strCache></c:strRef>"


def _data(sheet: str, area: Area, values: list[Value], may_be_text: bool) -> str:
    if may_be_text and any(isinstance(value, str | datetime) for value in values):
        return _texts(sheet, area, values)
    points = _points([repr(float(value)) if isinstance(value, int | float) else None for value in values])
    cache = f"<c:numCache><c:formatCode>General</c:formatCode>{points}</c:numCache>"
    return f"<c:numRef>{_reference(sheet, area)}{cache}</c:numRef>"


def _fill(color: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{color}"/></a:solidFill>'


def _stroke(color: str, points: float = 0.75, dashed: bool = False) -> str:
    if not points:
        return "<a:ln><a:noFill/></a:ln>"
    dash = "dash" if dashed else "solid"
    return f'<a:ln w="{round(points * _EMU_PER_POINT)}">{_fill(color)}<a:prstDash val="{dash}"/><a:round/></a:ln>'


def _font(tag: str, size: int, bold: bool) -> str:
    return f'<a:{tag} sz="{size * 100}" b="{int(bold)}">{_fill(_INK)}<a:latin typeface="Calibri"/></a:{tag}>'


def _lettering(rotation: int) -> str:
    font = f'<a:pPr>{_font("defRPr", 9, False)}</a:pPr><a:endParaRPr lang="en-US"/>'
    return f'<c:txPr><a:bodyPr rot="{rotation}" vert="horz"/><a:p>{font}</a:p></c:txPr>'


def _title(text: str, size: int = 9, bold: bool = False, degrees: int = 0) -> str:
    if not text:
        return ""
    return (
        f'<c:title><c:tx><c:rich><a:bodyPr rot="{degrees * 60000}" vert="horz"/><a:p>'
        f"<a:pPr>{_font('defRPr', size, bold)}</a:pPr><a:r>{_font('rPr', size, bold)}<a:t>{_label(text[:255])}</a:t>"
        '</a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title>'
    )


def _series(kind: str, line: Line, x_data: str, y_data: str) -> str:
    data = f"<c:cat>{x_data}</c:cat><c:val>{y_data}</c:val>"
    if kind == "column":
        return f'<c:spPr>{_fill(line.color)}</c:spPr><c:invertIfNegative val="0"/>{data}'
    if kind == "scatter":
        data = f"<c:xVal>{x_data}</c:xVal><c:yVal>{y_data}</c:yVal>"
    dot = f'<c:symbol val="circle"/><c:size val="5"/><c:spPr>{_fill(line.color)}{_stroke(line.color)}</c:spPr>'
    marker = '<c:symbol val="none"/>' if line.width else dot
    stroke = _stroke(line.color, line.width, line.dashed)
    return f'<c:spPr>{stroke}</c:spPr><c:marker>{marker}</c:marker>{data}<c:smooth val="0"/>'


def _plot(kind: str, series: str) -> str:
    tag, before, after = {
        "line": ("lineChart", '<c:grouping val="standard"/>', '<c:marker val="1"/>'),
        "scatter": ("scatterChart", '<c:scatterStyle val="lineMarker"/>', ""),
        "column": ("barChart", '<c:barDir val="col"/><c:grouping val="clustered"/>', '<c:gapWidth val="60"/>'),
    }[kind]
    axes = f'<c:axId val="{X_AXIS_ID}"/><c:axId val="{_Y_AXIS_ID}"/>'
    return f'<c:{tag}>{before}<c:varyColors val="0"/>{series}{after}{axes}</c:{tag}>'


def _axis(own: int, other: int, placing: str, number_format: str, floor: str = "") -> str:
    linked = int(number_format == "General")
    return (
        f'<c:axId val="{own}"/><c:scaling><c:orientation val="minMax"/>{floor}</c:scaling><c:delete val="0"/>'
        f'{placing}<c:numFmt formatCode="{escape(number_format)}" sourceLinked="{linked}"/><c:majorTickMark val="out"/>'
        f'<c:minorTickMark val="none"/><c:tickLblPos val="low"/><c:spPr>{_stroke(_AXIS)}</c:spPr>'
        f'{_lettering(_TURNED_AS_NEEDED)}<c:crossAx val="{other}"/><c:crosses val="autoZero"/>'
    )


def _label_step(labels: list[Value], pixels: int) -> int:
    """Every how many periods a label fits unturned: whole years of quarters or months, or round numbers."""
    texts = [_label(label) or "" for label in labels]
    needed = ceil(len(texts) * (7 * max(map(len, texts), default=0) + 14) / max(pixels - 90, 50))
    seasonal = any(isinstance(label, str | datetime) for label in labels)
    steps = (1, 2, 4, 12, 24, 36, 60, 120, 240) if seasonal else (1, 2, 5, 10, 20, 25, 50, 100, 200)
    return next((step for step in steps if step >= needed), needed)


def _x_axis(chart: Chart, labels: list[Value]) -> str:
    placing = f'<c:axPos val="b"/>{_title(chart.x_title)}'
    if chart.kind == "scatter":
        axis = _axis(X_AXIS_ID, _Y_AXIS_ID, placing, "General")
        return f'<c:valAx>{axis}<c:crossBetween val="midCat"/></c:valAx>'
    named = chart.kind == "column" and len(labels) <= 20  # then no label may be left out
    step = 1 if named else _label_step(labels, chart.size[0])
    return (
        f'<c:catAx>{_axis(X_AXIS_ID, _Y_AXIS_ID, placing, "General")}<c:auto val="0"/><c:lblOffset val="100"/>'
        f'<c:tickLblSkip val="{step}"/><c:tickMarkSkip val="{step}"/><c:noMultiLvlLbl val="1"/></c:catAx>'
    )


def _y_axis(chart: Chart, values: Iterable[Value]) -> str:
    """Columns stand on zero, or their heights would mislead."""
    from_zero = chart.kind == "column" and not any(isinstance(value, int | float) and value < 0 for value in values)
    grid = f"<c:majorGridlines><c:spPr>{_stroke(_GRID)}</c:spPr></c:majorGridlines>"
    placing = f'<c:axPos val="l"/>{grid}{_title(chart.y_title, degrees=-90)}'
    axis = _axis(_Y_AXIS_ID, X_AXIS_ID, placing, chart.number_format, '<c:min val="0"/>' * from_zero)
    return f'<c:valAx>{axis}<c:crossBetween val="{"between" if chart.kind == "column" else "midCat"}"/></c:valAx>'
