"""$CV and $FOLDS: a row's score on cases or periods that it was not estimated on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from see_addin.cells import Value
from see_addin.numerics.choice.arrays import Floats
from see_addin.numerics.learning.folds import Fold
from see_addin.options.learning.refitting import predict_fold
from see_addin.options.learning.splitting import Cases
from see_addin.options.results import Fit, Plot, Report
from see_addin.options.spec import Spec
from see_addin.problems import SeeError, count
from see_addin.progress import track

_MOST_CHARTED = 20


@dataclass
class Scores:
    """Each test case's prediction (outcomes × cases), and the score of all of them together."""

    cases: Cases
    folds: dict[str, Fold]
    predicted: Floats

    @classmethod
    def of_guessing(cls, cases: Cases, folds: dict[str, Fold]) -> "Scores":
        predicted = np.full(cases.truth.values.shape, np.nan)
        for train, test in folds.values():
            predicted[:, test] = cases.truth.guess(train, test)
        return cls(cases, folds, predicted)

    @property
    def name(self) -> str:
        return "Log-loss" if self.cases.truth.is_classes else "RMSE"

    def on(self, test: np.ndarray) -> tuple[float, float]:
        """The loss and the accuracy."""
        truth, predicted = self.cases.truth.on(test), self.predicted[:, test]
        return truth.loss(predicted), truth.accuracy(predicted)

    @cached_property
    def overall(self) -> tuple[float, float]:
        return self.on(np.logical_or.reduce([fold.test for fold in self.folds.values()]))

    @cached_property
    def by_fold(self) -> Floats:
        """Losses, then accuracies."""
        return np.array([self.on(fold.test) for fold in self.folds.values()]).T

    @property
    def spread(self) -> Floats:
        """Their standard deviations over the folds."""
        return self.by_fold.std(axis=1, ddof=1) if len(self.folds) > 1 else np.full(2, np.nan)


def _fold_error(spec: Spec, fold: str, error: SeeError) -> SeeError:
    """The whole sample has an estimate, so what the fold lacks is the cause, and the error's own remedy may mislead."""
    if spec.frame.axis:
        place, remedy = "before", "Drop terms, or give later folds with $FOLDS."
    else:
        place, remedy = "without", "Merge rare levels or outcomes, drop terms that few cases have, or use more folds."
    return SeeError(f"Cross-validation cannot estimate this row {place} {fold}. {error.problem.cause}", remedy)


@dataclass
class Validation:
    spec: Spec
    fit: Fit
    scores: Scores
    guess: Scores
    training: list[float]  # each fold's loss on its own training cases
    guessed: int  # test cases that the refit had no prediction for

    @classmethod
    def of(cls, spec: Spec, fit: Fit, cases: Cases, folds: dict[str, Fold]) -> "Validation":
        guess = Scores.of_guessing(cases, folds)
        predicted, training, guessed = guess.predicted.copy(), [], 0
        for name, fold in track(folds.items(), f"Cross-validating row {spec.row.number}"):
            try:
                values = predict_fold(spec, fit, cases, fold)
            except SeeError as error:
                raise _fold_error(spec, name, error) from None
            known = ~np.isnan(values).any(axis=0)
            predicted[:, fold.test & known] = values[:, fold.test & known]
            guessed += int((fold.test & ~known).sum())
            train = fold.train & known
            training.append(cases.truth.on(train).loss(values[:, train]) if train.any() else np.nan)
        return cls(spec, fit, Scores(cases, folds, predicted), guess, training, guessed)

    def publish(self) -> None:
        """Add the scores to the row's statistics, its Check cell, the JSON and see.estimates."""
        fit, scores = self.fit, self.scores
        (loss, accuracy), (guess, commonest) = scores.overall, self.guess.overall
        if scores.cases.truth.is_classes:
            fit.stats.update(cv_logloss=loss, cv_accuracy=accuracy)
            told = f"log-loss {loss:.4f} and accuracy {accuracy:.1%}; guessing gives {guess:.4f} and {commonest:.1%}"
        else:
            fit.stats["cv_rmse"] = loss
            if fit.classes:  # shares
                shares = replace(scores.cases.truth, available=np.ones(scores.predicted.shape, bool))
                fit.stats["cv_logloss"] = replace(scores, cases=replace(scores.cases, truth=shares)).overall[0]
            told = f"RMSE {loss:,.5g}; guessing the mean gives {guess:,.5g}"
        fit.remarks.append(f"Cross-validated {told}." + " The row does no better." * (loss >= guess))
        if self.guessed:
            self.spec.warn(
                f"In cross-validation, {self.spec.row.y.text} has no prediction for {count(self.guessed, 'test case')},"
                " as happens with a level that the training cases lack. The guess is scored there.",
                "Merge rare levels.",
            )
        sizes = [int(fold.test.sum()) for fold in scores.folds.values()]
        keys = ("fold", "cases", "training_loss", "test_loss", "test_accuracy")
        each = zip(scores.folds, sizes, self.training, *scores.by_fold.tolist())
        folds = [dict(zip(keys, values)) for values in each]
        fit.extra["cv"] = {"folds": folds, "guess_loss": guess, "guess_accuracy": commonest}
        fit.reports.append(self._reports)

    def _reports(self) -> list[Report]:
        scores, names = self.scores, list(self.scores.folds)
        losses: list[list[Value]] = [["Training", *self.training], ["Test", *scores.by_fold[0].tolist()]]
        losses.append(["Test, guessing", *self.guess.by_fold[0].tolist()])
        note = f"Over all test cases: {scores.overall[0]:,.5g}. " + (
            "Each span is forecast from an estimate on earlier periods, with the drivers' actual values."
            if self.spec.frame.axis
            else "Each fold is predicted by an estimate on the others."
        )
        plot = Plot("column", "", scores.name) if len(names) <= _MOST_CHARTED else None
        reports = [Report(f"{scores.name} by fold", ["", *names], losses, note=note, plot=plot)]
        if scores.cases.truth.is_classes:
            hits = [["Test", *scores.by_fold[1].tolist()], ["Test, guessing", *self.guess.by_fold[1].tolist()]]
            reports.append(Report("Accuracy by fold", ["", *names], hits, ["0.0%"]))
        return reports
