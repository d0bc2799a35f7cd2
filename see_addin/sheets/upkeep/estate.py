"""Which sheets are ours to replace, and keeping whatever is the user's."""

from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING

from see_addin.cells import Area, Cell, Grid, key_of
from see_addin.content import OUT_OF_DATE, Changes, Run, SheetChange
from see_addin.problems import Problems
from see_addin.sheets.names import LONGEST_NAME, STATE, find_sheet
from see_addin.sheets.outputs.layout import InUse
from see_addin.sheets.page import NOTE, Page
from see_addin.sheets.upkeep import fingerprint
from see_addin.sheets.upkeep.earlier import Earlier
from see_addin.sheets.upkeep.records import Records, SheetRecord, read_records

if TYPE_CHECKING:
    from see_addin.books.base import Book


class Estate:
    """Gathers the changes of one run. Nothing is written until they are applied together."""

    def __init__(self, book: "Book", problems: Problems) -> None:
        self.book, self.problems = book, problems
        self.names = book.sheet_names()
        self.changes = Changes()
        self._by_key = cache(self._read)
        self.state_name, self.state_area, self.records = STATE, Area(0, 0, 1, 1), Records()
        if name := find_sheet(STATE, self.names):
            grid = book.read(name)
            if records := read_records(grid):
                self.state_name, self.state_area, self.records = name, Area(0, 0, grid.height, grid.width), records
            else:
                self._set_aside(name)

    def _earlier(self, name: str) -> Earlier | None:
        return self._by_key(key_of(name))

    def _read(self, key: str) -> Earlier | None:
        found = find_sheet(key, self.names)
        return Earlier(self.book.read(found, formulas=True), self.records.sheets.get(key)) if found else None

    def earlier(self, name: str) -> Grid | None:
        """The values of our sheet of that name, until room is made for its successor."""
        earlier = self._earlier(name)
        return earlier.grid if earlier and earlier.ours else None

    def status_of(self, name: str) -> Cell | None:
        earlier = self._earlier(name)
        return Cell(earlier.name, *earlier.status) if earlier and earlier.status else None

    def in_use(self, name: str) -> InUse:
        """Asked only if it matters, as the answer takes a look at the whole workbook."""
        ours = [
            sheet
            for sheet in self.names
            if key_of(sheet) in (*self.records.sheets, STATE) and key_of(sheet) != key_of(name)
        ]
        return cache(partial(self._in_use, find_sheet(name, self.names) or name, ours))

    def _in_use(self, name: str, ours: list[str], within: Area | None = None) -> bool:
        # The user's own cells on a sheet of ours may refer to it, too.
        ignored = [sheet for sheet in ours if sheet == self.state_name or self._is_only_ours(sheet)]
        return self.book.in_use(name, ignored, within)

    def _is_only_ours(self, name: str) -> bool:
        earlier = self._earlier(name)
        return earlier is not None and earlier.is_only_ours

    def make_room(self, page: Page) -> None:
        """Arrange for the page to replace what stands under its name, keeping anything of the user's."""
        change, earlier = page.change, self._earlier(page.change.name)
        if earlier is None:
            return
        earlier.grid.rows = []  # a large model's sheets would not all fit in memory twice
        if not earlier.ours and (earlier.extent.bottom or self.in_use(earlier.name)()):
            self._set_aside(earlier.name)
            return
        change.name = earlier.name
        if earlier.record and earlier.gives_way_to(page):
            change.clear = [Area(0, 0, *earlier.record.size)]
        elif earlier.ours:
            self._keep_copy(earlier)
            change.clear = [earlier.extent]

    def add(self, page: Page) -> None:
        """Write the page, and record it for the next run. Its status cell goes in after this."""
        if not self.book.keeps_formulas:
            page.change.runs = [run._replace(formulas=None) for run in page.change.runs]
        runs = page.change.runs
        texts = (run.values[0] for run in runs[:1000] if run.formulas is None)
        mark = max((text for text in texts if isinstance(text, str) and len(text) < 200), key=len, default="")
        status, stored = page.status and list(page.status), sorted(page.stored)
        record = SheetRecord(list(page.size), fingerprint.of_runs(runs), mark, status, page.message, stored)
        self.records.sheets[key_of(page.change.name)] = record
        self.changes.sheets.append(page.change)

    def retire(self, name: str) -> None:
        """Remove a sheet that this run no longer makes or, if the user has built on it, leave #N/A in its cells."""
        earlier = self._earlier(name)
        if earlier is None or not earlier.ours:
            del self.records.sheets[name]
        elif earlier.is_only_ours and not self.in_use(name)():
            self.changes.deletions.append(earlier.name)
            del self.records.sheets[name]
        else:
            page = earlier.emptied()
            self.make_room(page)
            self.add(page)
            if page.status:
                page.put(*page.status, [page.message], NOTE)
        self.records.sources.pop(name, None)

    def _free_name(self, name: str) -> str:
        taken = {
            key_of(sheet) for sheet in (*self.names, *self.changes.renames.values(), *self.changes.copies.values())
        }
        names = (f"{name[: LONGEST_NAME - 11].strip()} (kept{f' {number}' * (number > 1)})" for number in count(1))
        return next(free for free in names if key_of(free) not in taken)

    def _set_aside(self, name: str) -> None:
        self.changes.renames[name] = kept = self._free_name(name)
        self.problems.note(
            f"Your own sheet {name} is now named {kept}, as a run writes a sheet of that name.", cell=Cell(kept, 0, 0)
        )

    def copy(self, name: str, reason: str) -> str:
        self.changes.copies[name] = kept = self._free_name(name)
        self.problems.note(
            f"The {name} sheet {reason}, so it is kept as {kept}.",
            "Delete the copy when you are done with it.",
            Cell(kept, 0, 0),
        )
        return kept

    def _keep_copy(self, earlier: Earlier) -> None:
        kept = self.copy(earlier.name, "had cells that you typed or changed")
        if earlier.status:
            run = Run(*earlier.status, [f"{OUT_OF_DATE}: a kept copy, which no run updates."], NOTE)
            self.changes.sheets.append(SheetChange(kept, runs=[run]))
