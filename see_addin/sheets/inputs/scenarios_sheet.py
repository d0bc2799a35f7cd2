"""Reading the scenarios sheet: a row for each change, under the headers Scenario, Variable, Change and so on."""

from see_addin.cells import ErrorValue, Grid, as_text, key_of, plain
from see_addin.engine.model import ScenarioRow, Typed
from see_addin.engine.scenarios.changes import BASE_NAMES
from see_addin.problems import Problems, SeeError, did_you_mean, listing
from see_addin.sheets.names import scenario_sheet
from see_addin.tables.axes import SEARCHED_LINES, word

HEADERS = ("Scenario", "Variable", "Change", "From", "To", "Value", "Lever", "Based on")
_COLUMNS = [header.casefold() for header in HEADERS]
_NEEDED = ("scenario", "variable", "change", "value")
_ALIASES = {"scenarios": "scenario", "variables": "variable", "code": "variable", "changes": "change"}
_ALIASES |= {"values": "value", "basedon": "based on", "start": "from", "end": "to", "until": "to"}
_ALIASES |= {"from year": "from", "to year": "to", "start year": "from", "end year": "to"}
_FREE = ("note", "notes", "comment", "comments", "description", "source", "unit", "units", "remark", "remarks")
_OPTIONAL, _NOTHING = ("to", "lever", "based on"), ("-", "--", "n/a", "n.a.")
MOST_SCENARIOS = 200


def read_scenario_rows(grid: Grid, problems: Problems) -> list[ScenarioRow]:
    """A row with no name belongs to the scenario above it. A name that starts with # is a comment."""
    if all(sum(cell is not None for cell in cells) < 2 for cells in grid.rows):
        return []
    top, columns = _find_header(grid, problems)
    rows: list[ScenarioRow] = []
    headings: dict[str, Typed] = {}
    name, is_doubtful = None, False
    for line in range(top + 1, grid.height):
        row = {header: Typed(None, grid.cell(line, columns["change"])) for header in _COLUMNS}
        row |= {header: Typed(grid.at(line, column), grid.cell(line, column)) for header, column in columns.items()}
        if _header(row["scenario"].value) == "scenario" and _header(row["change"].value) == "change":
            continue
        row |= {
            header: row[header]._replace(value=None) for header in _OPTIONAL if key_of(row[header].text) in _NOTHING
        }
        is_bare = not any(row[header].text for header in _COLUMNS[1:])
        if row["scenario"].text:
            name = row["scenario"]
            # Such a comment may be a note, or one row taken out, within the scenario above.
            above = key_of(rows[-1]["scenario"].text) if rows else None
            is_doubtful = (
                bool(above) and _is_comment(name) and (is_bare or key_of(name.text.lstrip("#")) in (above, ""))
            )
        if is_bare:
            if row["scenario"].text:
                headings.setdefault(key_of(row["scenario"].text), row["scenario"])
        elif name is None or isinstance(name.value, ErrorValue):
            problems.error("This row belongs to no scenario.", "Type a name for it.", row["scenario"].cell)
        elif _is_comment(row["variable"]):
            continue
        elif is_doubtful and not row["scenario"].text:
            problems.error(
                f"This nameless row may belong to {rows[-1]['scenario'].text} or to the comment at {name.cell}.",
                "Type its scenario's name, or start its Variable with # to leave it out.",
                row["scenario"].cell,
            )
        elif not _is_comment(name):
            rows.append(row | {"scenario": name})
    names = {key_of(row["scenario"].text): row["scenario"] for row in reversed(rows)}
    for key, heading in headings.items():
        if key not in names and key not in BASE_NAMES and not _is_comment(heading):
            remedy = "Add a change to it or, if this is a note, start it with #."
            problems.warn(f"{heading.text} changes nothing, and is not run.", remedy, heading.cell)
    _refuse_like_names(sorted(names.values(), key=lambda typed: typed.cell), problems)
    return rows


def _is_comment(typed: Typed) -> bool:
    return isinstance(typed.value, str) and plain(typed.value).startswith("#")


def _header(value: object) -> str:
    text = word(value if isinstance(value, str) else None).replace("_", " ").replace("-", " ").rstrip(":")
    return _ALIASES.get(text, text)


def _find_header(grid: Grid, problems: Problems) -> tuple[int, dict[str, int]]:
    lines = [[_header(cell) for cell in cells] for cells in grid.rows[:SEARCHED_LINES]]
    top = max(range(len(lines)), key=lambda line: len(set(lines[line]) & set(_COLUMNS)))
    columns: dict[str, int] = {}
    for column, header in enumerate(lines[top]):
        if header in _COLUMNS and columns.setdefault(header, column) != column:
            raise SeeError(f"Two columns are headed {header.capitalize()}.", "Keep one.", grid.cell(top, column))
    if lacking := [header.capitalize() for header in _NEEDED if header not in columns]:
        remedy = f"Head its columns {listing(HEADERS)}; or rename the sheet, if it is your own."
        raise SeeError(f"The scenarios sheet has no column headed {listing(lacking)}.", remedy, grid.cell(top, 0))
    absent = [header for header in HEADERS if header.casefold() not in columns]
    for column, header in enumerate(lines[top]):
        # Passing over a misspelt From would start the change in another period, unseen.
        if header and header not in (*_COLUMNS, *_FREE) and (suggestion := did_you_mean(header, absent)):
            cause = f"{as_text(grid.at(top, column))} is not a header of this sheet."
            problems.error(cause, suggestion, grid.cell(top, column))
    return top, columns


def _refuse_like_names(names: list[Typed], problems: Problems) -> None:
    sheets: dict[str, Typed] = {}
    for name in names:
        sheet = scenario_sheet(name.text)
        if (other := sheets.setdefault(key_of(sheet), name)) is not name:
            cause = f"{name.text} and {other.text} would both be written to the sheet {sheet}."
            problems.error(cause, "Let the names differ in their first 20 letters.", name.cell)
    if len(names) > MOST_SCENARIOS:
        problems.error(f"There are over {MOST_SCENARIOS} scenarios, which is the limit.", cell=names[-1].cell)
