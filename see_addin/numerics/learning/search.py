"""Bayesian search for a model's settings, by Optuna's tree-structured Parzen estimator."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Setting(NamedTuple):
    """Searched on a log scale. It is a whole number if its default is an int."""

    name: str
    default: float
    low: float
    high: float


class Trial(NamedTuple):
    loss: float
    settings: dict[str, float]


def defaults(settings: Sequence[Setting]) -> dict[str, float]:
    return {setting.name: setting.default for setting in settings}


def search(
    loss: Callable[[dict[str, float]], float], settings: Sequence[Setting], trials: Iterable[int], seed: int
) -> Trial:
    """The best of the trials, of which the first has the defaults."""
    import optuna
    from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

    space: dict[str, BaseDistribution] = {
        name: IntDistribution(int(low), int(high), log=True)
        if isinstance(default, int)
        else FloatDistribution(low, high, log=True)
        for name, default, low, high in settings
    }
    tried: dict[tuple[float, ...], Trial] = {}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=6))
            study.enqueue_trial(defaults(settings))
            for _ in trials:
                trial = study.ask(space)
                values = {name: round(value, 3) for name, value in trial.params.items()}
                if (key := tuple(values.values())) not in tried:
                    tried[key] = Trial(loss(values), values)
                study.tell(trial, tried[key].loss)
    finally:
        optuna.logging.set_verbosity(verbosity)
    return min(tried.values(), key=lambda trial: trial.loss)
