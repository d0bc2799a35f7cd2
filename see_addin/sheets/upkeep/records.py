"""What one run leaves for the next, as JSON on the hidden see.state sheet."""

import json
from dataclasses import asdict, dataclass, field

from see_addin.cells import MAX_COLUMNS, Area, Grid
from see_addin.content import Run, SheetChange
from see_addin.problems import SeeError
from see_addin.sheets.names import STATE

FORMAT = 1
LABEL = "see-addin keeps its records on this sheet. Leave it as it is."
RECORD_ROWS = 2
_CHUNK = 8000


@dataclass
class SheetRecord:
    """An output sheet as we wrote it."""

    size: list[int]
    digest: str
    mark: str  # one of its texts, to know it by when the user has changed others
    status: list[int] | None
    message: str
    stored: list[str]


@dataclass
class Records:
    format: int = FORMAT
    sheets: dict[str, SheetRecord] = field(default_factory=dict)
    #: For each output sheet, and the model sheet, the digest of the inputs that it came from.
    sources: dict[str, str] = field(default_factory=dict)
    #: A token for each value in the model sheet's block of statistics, run together.
    statistics: str | None = None

    def change(self, name: str = STATE) -> SheetChange:
        text = json.dumps(asdict(self), separators=(",", ":"), sort_keys=True)
        # The marks keep a program from trimming a chunk, or taking it for a number.
        chunks = [f"<{text[start : start + _CHUNK]}>" for start in range(0, len(text), _CHUNK)]
        runs = [Run(0, 0, [LABEL]), Run(1, 0, chunks)]
        return SheetChange(name, [Area(0, 0, RECORD_ROWS, min(len(chunks) + 200, MAX_COLUMNS))], runs, hidden=True)


def read_records(grid: Grid) -> Records | None:
    """None if the sheet is not ours. Damaged records are as none, so earlier output is kept and not replaced."""
    if grid.at(0, 0) != LABEL:
        return None
    try:
        fields = json.loads("".join(str(chunk)[1:-1] for chunk in grid.rows[1] if chunk))
        if (version := fields["format"]) <= FORMAT:
            return Records(
                **fields | {"sheets": {name: SheetRecord(**sheet) for name, sheet in fields["sheets"].items()}}
            )
    except (ValueError, TypeError, LookupError):
        return Records()
    raise SeeError(
        f"This workbook was last run by a newer see-addin (format {version}).", "Install the newest version."
    )
