"""Putting a run's pages into the workbook, each with a status cell that notices later edits."""

from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import groupby

from see_addin.cells import Cell, address, key_of, sheet_prefix
from see_addin.content import OUT_OF_DATE, Changes, Run, SheetChange, Style
from see_addin.engine.equations import Equation
from see_addin.sheets.inputs.workbook import Inputs
from see_addin.sheets.names import MODEL
from see_addin.sheets.outputs.statistics import statistics_runs
from see_addin.sheets.page import NOTE, Page
from see_addin.sheets.upkeep import fingerprint
from see_addin.sheets.upkeep.estate import Estate
from see_addin.sheets.upkeep.records import RECORD_ROWS
from see_addin.sheets.upkeep.results_block import STATUS, Block, tokens_of
from see_addin.sheets.upkeep.watch import Watcher

STALE = f"{OUT_OF_DATE}: the inputs have changed. Press All through."
FAILED = f"{OUT_OF_DATE}: the last run stopped at errors. See see.check."
_TOKEN = 8


def own_statistics(estate: Estate) -> set[str] | None:
    text = estate.records.statistics
    return None if text is None else {text[start : start + _TOKEN] for start in range(0, len(text), _TOKEN)}


@dataclass
class _Status:
    change: SheetChange
    place: tuple[int, int]
    message: str
    stored: frozenset[str] = frozenset()
    style: Style = NOTE


@dataclass
class Publisher:
    estate: Estate
    inputs: Inputs
    _statuses: list[_Status] = field(default_factory=list)
    _written: set[str] = field(default_factory=set)
    _retired: set[str] = field(default_factory=set)
    _mirrors: dict[str, str] = field(default_factory=dict)

    def add(self, page: Page) -> None:
        """The estate must have made room for it."""
        self.estate.add(page)
        self._written.add(key_of(page.change.name))
        if page.mirrors:
            self._mirrors[page.mirrors] = page.change.name
        if page.status:
            self._statuses.append(_Status(page.change, page.status, page.message, page.stored, page.status_style))

    def add_statistics(self, block: Block, equations: list[Equation]) -> None:
        """Write the model sheet's block."""
        name = block.typed.name
        if block.unrecorded:
            self.estate.copy(name, "had statistics that no record tells from your own notes")
        column, status = block.place(equation.row.y.cell.row for equation in equations)
        runs, widths = statistics_runs(equations, block.header_row, column)
        change = SheetChange(name, block.areas(), runs, widths)
        if block.columns[:1] != [column]:
            change.widths = dict.fromkeys(block.columns, 14.0) | widths
        rows = groupby(sorted(runs, key=lambda run: run[:2]), key=lambda run: run.row)
        tokens = {token for _, cells in rows for token in tokens_of(run.values[0] for run in cells)}
        self.estate.records.statistics = "".join(sorted(tokens))
        self.estate.changes.sheets.append(change)
        self._statuses.append(_Status(change, status, STATUS))
        self._written.add(MODEL)

    def retire_others(self, sparing: Collection[str]) -> None:
        for name in sorted(self.estate.records.sheets.keys() - self._written - set(sparing)):
            self.estate.retire(name)
            self._written.add(name)
            self._retired.add(name)

    def finish(self, failed: bool, used: Collection[str], last_actual: int | None) -> Changes:
        """``used`` has the keys of the series that the model reads."""
        estate, records = self.estate, self.estate.records
        digests = "".join(fingerprint.of_grid(watch.grid, watch.area) for watch in self.inputs.watches)
        source = "run " + blake2b(digests.encode(), digest_size=6).hexdigest()
        self._review_unwritten(None if failed else source, FAILED if failed else STALE)
        records.sources.update(dict.fromkeys(self._written - self._retired, source))
        state = records.change(estate.state_name)
        state.clear = [estate.state_area]
        flags = self._watch(state, source, used, last_actual) if estate.book.keeps_formulas else {}
        for status in self._statuses:
            message = status.message.replace('"', "'")[:250]
            formulas = (
                [f'IF(IFERROR({flags[status.stored]}="{source}",FALSE),"{message}","{STALE}")'] if flags else None
            )
            status.change.runs.append(Run(*status.place, [message], status.style, formulas))
            status.change.alarm = status.place
        estate.changes.sheets.append(state)
        return estate.changes

    def _review_unwritten(self, source: str | None, warning: str) -> None:
        """What this run has not rewritten stays current only if it came from these same inputs."""
        records, block = self.estate.records, self.inputs.block
        cells = {name: self.estate.status_of(name) for name in records.sheets.keys() - self._written}
        if MODEL not in self._written and block and block.status:
            cells[MODEL] = Cell(block.typed.name, *block.status)
        for name, cell in sorted(cells.items()):
            if cell is None:
                continue
            change, record = SheetChange(cell.sheet), records.sheets.get(name)
            if source is not None and records.sources.get(name) == source:
                message, stored = (record.message, record.stored) if record else (STATUS, [])
                self._statuses.append(_Status(change, cell[1:], message, frozenset(stored)))
            else:
                change.runs.append(Run(cell.row, cell.column, [warning], NOTE))
            self.estate.changes.sheets.append(change)

    def _watch(
        self, state: SheetChange, source: str, used: Collection[str], last_actual: int | None
    ) -> dict[frozenset[str], str]:
        """Add the copies and tests. For each set of stored series, the cell that shows ``source`` until an edit."""
        stored_sets = sorted({status.stored for status in self._statuses}, key=sorted)
        watcher = Watcher(RECORD_ROWS + len(stored_sets) + 1, self._mirrors, used, last_actual)
        tests = [watcher.tests(watch, stored_sets) for watch in self.inputs.watches]
        added = [f'IF(ISREF(INDIRECT("{name}!A1")),1,0)' for name in self.inputs.absent]
        flags = {}
        for number, stored in enumerate(stored_sets):
            row, counts = RECORD_ROWS + number, [*(test[number] for test in tests), *added, "0"]
            total = f"SUM({address(row, 1)}:{address(row, len(counts))})"
            state.runs.append(
                Run(row, 0, [source, *[0.0] * len(counts)], formulas=[f'IF({total}=0,"{source}","changed")', *counts])
            )
            flags[stored] = sheet_prefix(state.name) + address(row, 0)
        state.runs += watcher.runs
        return flags
