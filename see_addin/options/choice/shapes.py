"""The three shapes of choice data: a row per alternative, a row per choice, and a column per share."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from see_addin.cells import key_of
from see_addin.expressions.evaluate import Column, Mask, evaluate, present
from see_addin.expressions.tokens import split_list
from see_addin.expressions.tree import Node, Number, Variable
from see_addin.numerics.choice.arrays import Floats, Ints
from see_addin.options import sample
from see_addin.options.choice.labels import Labels
from see_addin.options.choice.outcomes import Outcome, in_scope, read_marks, read_y
from see_addin.options.spec import Spec, located
from see_addin.problems import SeeError, listing

#: Published parts are rounded, so they may miss their total by this much of it.
TOLERANCE = 0.01


@dataclass
class Shape:
    """Arrays are alternatives × cases."""

    labels: Labels
    rows: Ints  # the table row that describes the alternative; -1 if the case has none
    chosen: Floats  # NaN where the choice is not known
    #: The alternatives, by their place among the labels. Left out are shares that were always zero.
    active: list[int]
    typed: Column | None = None  # Y, with a row per choice
    outcome: Outcome | None = None  # Y, with a row per alternative
    parts: list[Variable] = field(default_factory=list)  # Y, with a column per share; one for each label
    whole: Node = Number(1.0)  # what those add up to

    @property
    def names(self) -> list[str]:
        return [self.labels.names[number] for number in self.active]

    @cached_property
    def first_rows(self) -> Ints:
        return np.where(self.rows < 0, self.rows.max(), self.rows).min(axis=0)


def read_shape(spec: Spec) -> Shape:
    if key_of(spec.row.y.text) not in spec.vocabulary.names and len(items := split_list(spec.row.y.text)) > 1:
        return _column_per_share(spec, items)
    for code in filter(spec.has, ("TOTAL", "CA")):
        raise SeeError(f"${code} is for shares, and Y names one series.", "List the parts in Y: COAL, GAS, HYDRO.")
    if spec.has("ID") != spec.has("ALT"):
        raise SeeError("A table with a row per alternative needs both $ID and $ALT.", "Type $ID(person) $ALT(mode).")
    return _row_per_alternative(spec) if spec.has("ID") else _row_per_choice(spec)


def _own_rows(spec: Spec, alternatives: int) -> Ints:
    return np.broadcast_to(np.arange(spec.frame.size), (alternatives, spec.frame.size))


def _alternatives(spec: Spec, values: Column, listed: Mask, needed: Mask, column: str) -> tuple[Labels, Ints]:
    labels = Labels.typed(spec, "ALTS") if spec.has("ALTS") else Labels.found(values, listed, column)
    return labels, labels.numbers(spec, values, needed, column, "ALTS")


def _row_per_choice(spec: Spec) -> Shape:
    typed, scope = read_y(spec), in_scope(spec)
    labels, numbers = _alternatives(spec, typed, scope, scope, spec.row.y.text)
    chosen = np.where(numbers < 0, np.nan, np.arange(len(labels))[:, None] == numbers)
    return Shape(labels, _own_rows(spec, len(labels)), chosen, list(range(len(labels))), typed=typed)


def _row_per_alternative(spec: Spec) -> Shape:
    """Where $WHERE keeps only some rows of a case, the others leave its choice set."""
    frame, column, scope = spec.frame, spec.arguments["ALT"][0], in_scope(spec)
    values = frame.levels(spec.parse(column))
    ids = [frame.levels(spec.parse(text)) for text in spec.arguments["ID"]]
    placed = np.logical_and.reduce([present(cells) for cells in (values, *ids)])
    if (lost := scope & ~placed & (present(read_y(spec)) | present(values) | present(ids[0]))).any():
        cause = f"{listing([*spec.arguments['ID'], column])} are not all filled in {_rows(spec, lost)}."
        raise SeeError(cause, "Fill them in on every row.")
    case = np.zeros(frame.size, np.intp)
    for text in spec.arguments["ID"]:
        case[placed] = np.unique(case[placed] * frame.size + sample.groups(spec, text, placed), return_inverse=True)[1]
    outcome = read_marks(spec, int(np.count_nonzero(np.bincount(case[placed & scope]))))
    cut = placed & ~scope & np.isin(case, case[placed & scope])
    banned = set(values[cut].tolist()) - set(values[placed & scope].tolist())
    kept = placed & ~cut & (np.array([value not in banned for value in values.tolist()]) if banned else True)
    labels, numbers = _alternatives(spec, values, kept, kept & scope, column)
    places = np.flatnonzero(kept & (numbers >= 0))
    rows = np.full((len(labels), case.max() + 1), -1)
    rows[numbers[places], case[places]] = places
    if len(hidden := places[rows[numbers[places], case[places]] != places]):
        twice = np.isin(case * len(labels) + numbers, (case * len(labels) + numbers)[hidden]) & kept
        raise SeeError(
            f"One {listing(spec.arguments['ID'])} has the same {column} more than once, in {_rows(spec, twice)}.",
            "Remove the repeats. If a person chose several times, name both columns, as in $ID(person, task).",
        )
    picks = np.where(rows < 0, 0, outcome.y.values[rows])
    sums, has_blank = np.nansum(picks, axis=0), np.isnan(picks).any(axis=0)
    judged = np.isin(np.arange(len(sums)), case[kept & scope]) & ~np.isin(
        np.arange(len(sums)), case[cut & (outcome.y.values > 0)]
    )
    faults = {"no choice": (sums == 0) & ~has_blank, "more than one choice": sums > 1 + TOLERANCE}
    if outcome.is_share:
        faults = {"shares that do not add up to 1": (np.abs(sums - 1) > TOLERANCE) & (~has_blank | (sums > 1))}
    for fault, cases in faults.items():
        if (marked := kept & (cases & judged)[case]).any():
            raise SeeError(
                f"{spec.row.y.text} marks {fault} for one {listing(spec.arguments['ID'])} in {_rows(spec, marked)}.",
                "Mark one row of each case, or leave Y blank on all its rows to have it predicted.",
                spec.row.y.cell,
            )
    chosen = np.nan_to_num(picks) / np.where(np.abs(sums - 1) <= TOLERANCE, sums, np.nan)
    shape = Shape(labels, rows, chosen, list(range(len(labels))), outcome=outcome)
    order = np.argsort(shape.first_rows, kind="stable")
    order = order[(rows[:, order] >= 0).any(axis=0)]
    in_order = len(order) == rows.shape[1] and (np.diff(order) == 1).all()
    return shape if in_order else replace(shape, rows=rows.take(order, axis=1), chosen=chosen.take(order, axis=1))


def _column_per_share(spec: Spec, items: list[str]) -> Shape:
    frame, cell = spec.frame, spec.row.y.cell
    for code in filter(spec.has, ("ID", "ALT", "ALTS")):
        raise SeeError(f"${code} does not apply where Y lists shares: those are the alternatives.")
    if spec.method.code != "MNL":
        raise SeeError(f"${spec.method.code} needs single choices, and Y lists shares.", "Use $MNL.")
    nodes = [spec.parse(item, cell) for item in items]
    parts = [node for node in dict.fromkeys(nodes) if isinstance(node, Variable) and not node.lag]
    if len(parts) < len(nodes):
        raise SeeError("A list in Y takes plain names, each once.", "For parts of a total, add $TOTAL(GEN).", cell)
    with located(cell):
        values = np.array([evaluate(part, frame) for part in parts])
    checked = np.ones(frame.size, bool) if frame.axis else in_scope(spec)
    for part, row in zip(parts, values):
        if (negative := checked & (row < 0)).any():
            where = frame.table.cell_of(part.key, int(negative.argmax()))
            raise SeeError(
                f"{part.name} is negative in {_rows(spec, negative)}, and a share cannot be.", cell=where or cell
            )
    sums = values.sum(axis=0)
    if spec.has("TOTAL"):
        whole, name = spec.parse(spec.arguments["TOTAL"][0]), spec.arguments["TOTAL"][0]
    else:
        name = "100" if (sums > 10).sum() > (sums <= 10).sum() else "1"
        whole = Number(float(name))
    totals = evaluate(whole, frame)
    if (off := checked & (np.abs(sums - totals) > TOLERANCE * np.abs(totals) * (1 + 1e-9))).any():
        first = int(off.argmax())
        raise SeeError(
            f"{listing(items)} do not add up to {name} in {_rows(spec, off)}: in {frame.table.describe([first])} "
            f"they make {sums[first]:.6g}" + f", against {totals[first]:.6g}" * spec.has("TOTAL") + ".",
            "List every part in Y" + ("." if spec.has("TOTAL") else ", or name their total with $TOTAL(GEN)."),
            cell,
        )
    active = np.flatnonzero((values[:, checked] > 0).any(axis=1)).tolist()
    if len(active) < 2:
        raise SeeError("Fewer than two of the series in Y are ever above zero.", cell=cell)
    names = [part.name for part in parts]
    chosen = values[active] / np.where((sums > 0) & (values >= 0).all(axis=0), sums, np.nan)
    return Shape(Labels(names, names), _own_rows(spec, len(active)), chosen, active, parts=parts, whole=whole)


def _rows(spec: Spec, marked: Mask) -> str:
    return spec.frame.table.describe(np.flatnonzero(marked))
