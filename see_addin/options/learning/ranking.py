"""Cross-validating every row that asks for it, and ranking those that share a Y."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from see_addin.cells import Value, key_of
from see_addin.expressions.evaluate import Mask
from see_addin.numerics.learning.folds import Fold
from see_addin.options.learning.refitting import cases_of
from see_addin.options.learning.splitting import Cases, scoring_folds
from see_addin.options.learning.validation import Scores, Validation
from see_addin.options.results import Fit, Report
from see_addin.options.spec import Spec
from see_addin.problems import count, listing

#: Codes that say nothing of what a row's model is.
_UNSAID = ("CV", "FOLDS", "DATA", "TRY", "KEEP", "ID", "ALT", "ALTS", "AVAIL", "BASE", "EXPECT", "WTP")


def cross_validate(rows: list[tuple[Spec, Fit]]) -> None:
    rivals: dict[Hashable, list[list[Validation]]] = defaultdict(list)
    for spec, fit in rows:
        with spec.frame.problems.at(spec.row.option.cell):
            cases = cases_of(spec, fit)
            folds = scoring_folds(spec, cases)
            if not spec.checking:
                validation = Validation.of(spec, fit, cases, folds)
                validation.publish()
                _join(rivals[_question(spec, cases)], validation)
    for group in (group for groups in rivals.values() for group in groups if len(group) > 1):
        with group[0].spec.frame.problems.at(group[0].spec.row.option.cell):
            _rank(group)


def _question(spec: Spec, cases: Cases) -> Hashable:
    """Scores can be compared only among rows for which all this is the same."""
    texts = (spec.row.y.text, *spec.arguments.get("WEIGHT", ()))
    spans_rows = cases.used.sum() > cases.size
    return spec.vocabulary.sheet, *(key_of(t).replace(" ", "") for t in texts), cases.truth.is_classes, spans_rows


def _common(group: list[Validation]) -> Mask:
    return np.logical_and.reduce([member.scores.cases.used for member in group])


def _join(groups: list[list[Validation]], new: Validation) -> None:
    """Rows on mostly different cases, such as one for each region, are no rivals."""
    for group in groups:
        common, own = _common(group), new.scores.cases.used
        if 2 * (common & own).sum() > min(common.sum(), own.sum()):
            return group.append(new)
    return groups.append([new])


def _same_folds(ours: Scores, cases: Cases, folds: dict[str, Fold]) -> bool:
    own = [ours.cases.rows(fold.test) for fold in ours.folds.values()]
    wanted = [cases.rows(fold.test) for fold in folds.values()]
    return np.array_equal(ours.cases.used, cases.used) and np.array_equal(own, wanted)


def _rank(group: list[Validation]) -> None:
    """On the cases that all the rows have, and the first row's folds. A row whose own differ is scored again."""
    first, common = group[0], _common(group)
    shared = [member.scores.cases.on(_cases_in(member.scores.cases, common)) for member in group]
    lead = shared[0]
    folds = scoring_folds(first.spec, lead)
    scores, again = [], []
    for member, cases in zip(group, shared):
        if _same_folds(member.scores, lead, folds):
            scores.append(member.scores)
            continue
        places = lead.member[np.flatnonzero(common)[np.unique(cases.member[common], return_index=True)[1]]]
        matched = {name: Fold(train[places], test[places]) for name, (train, test) in folds.items()}
        with member.spec.frame.problems.at(member.spec.row.option.cell):
            scores.append(Validation.of(member.spec, member.fit, cases, matched).scores)
        again.append(member.spec.row.number)
    if len(scores) < len(group):
        return
    losses = [float(f"{own.overall[0]:.10g}") for own in scores]
    lines = []
    for loss, member, own in sorted(zip(losses, group, scores), key=lambda item: item[0]):
        rank = 1 + sum(other < loss for other in losses)
        member.fit.extra["cv"] |= {"rank": rank, "ranked": len(group), "ranked_loss": own.overall[0]}
        member.fit.remarks.append(f"Ranks {rank} of {len(group)}: see the top of see.estimates.")
        lines.append(_line(_label(member.spec), rank, own))
    classes = lead.truth.is_classes
    lines.append(
        _line(f"Guessing the {'commonest class' if classes else 'mean'}", None, Scores.of_guessing(lead, folds))
    )
    tested = count(sum(int(fold.test.sum()) for fold in folds.values()), "period" if first.spec.frame.axis else "case")
    note = f"{tested} in the same {count(len(folds), 'fold')}. {scores[0].name} decides: lower is better."
    if again:
        note += f" Scored again for this table, as its own folds differ: row {listing(again)}."
    headers = ["Model row", "Rank", scores[0].name, "SD over folds", *["Accuracy", "SD over folds"] * classes]
    title = f"Ranking for {first.spec.row.y.text}, by cross-validation"
    first.fit.comparisons.append(Report(title, headers, lines, ["0", *["0.0000" * classes] * 2, "0.0%"], note))


def _cases_in(cases: Cases, rows: Mask) -> Mask:
    return np.isin(np.arange(cases.size), cases.member[rows])


def _line(label: str, rank: int | None, scores: Scores) -> list[Value | int]:
    (loss, accuracy), spread = scores.overall, scores.spread.tolist()
    return [label, rank, loss, spread[0], *[accuracy, spread[1]] * scores.cases.truth.is_classes]


def _label(spec: Spec) -> str:
    codes = [f"${code}" for code in spec.arguments if code not in _UNSAID] or ["$LS"]
    return f"{spec.row.number}: {' '.join(codes)}, {count(len(spec.row.x), 'term')}"
