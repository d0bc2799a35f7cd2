"""The sheets of a run over time: a simulation for each scenario, the summary, bands and the backtest."""

from collections.abc import Callable

from see_addin.cells import Grid, as_text
from see_addin.engine.run import Analysis
from see_addin.engine.scenarios.changes import BASE
from see_addin.engine.system import Projection
from see_addin.sheets.names import SIMULATION, scenario_sheet
from see_addin.sheets.outputs.backtest import backtest_page
from see_addin.sheets.outputs.bands import bands_page
from see_addin.sheets.outputs.layout import InUse
from see_addin.sheets.outputs.simulation import simulation_page
from see_addin.sheets.outputs.summary import Sheet, summary_page
from see_addin.sheets.page import NOTE, Page


def outlook_pages(
    analysis: Analysis, earlier: Callable[[str], Grid | None], in_use: Callable[[str], InUse]
) -> list[Page]:
    """``earlier`` gives a sheet as the last run left it, and ``in_use`` tells whether the user refers to it."""
    estimation, base = analysis.estimation, analysis.base
    assert base
    data, pages, sheets = estimation.model.data, [], []
    subject = as_text(data.grid.at(0, 0)) if data.header_line and not data.sideways else ""

    def title(text: str) -> str:
        return f"{subject}: {text}" if subject else text[0].upper() + text[1:]

    def simulation(name: str, heading: str, label: str, projection: Projection, stored: set[str]) -> Page:
        before = earlier(name)
        page, layout = simulation_page(name, title(heading), estimation, projection, before, in_use(name))
        page.stored |= stored
        if layout.description_slot is not None:
            for key in list(projection.system.names)[len(base.system.names) :]:
                page.put(*layout.position(layout.lines[key], layout.description_slot), ["Scenario's workings"], NOTE)
        pages.append(page)
        sheets.append(Sheet(label, projection, before.name if before else name, layout, page.stored))
        return page

    simulation(SIMULATION, "simulation", BASE, base, set())
    for variant in analysis.scenarios:
        name = variant.name
        page = simulation(scenario_sheet(name), f"scenario {name}", name, variant.projection, variant.draft.stored)
        if page.status_style is NOTE and (missed := [target for target in variant.targets if not target.met]):
            page.message = f"The target for {missed[0].variable} is out of reach; this is the nearest. {page.message}"
    pages.append(summary_page(title("summary"), analysis, sheets))
    if analysis.bands:
        pages.append(bands_page(estimation, base, analysis.bands))
    if analysis.backtest:
        pages.append(backtest_page(analysis.backtest, base.axis))
    return pages
