"""Stochastic simulation: the whole system, solved for many draws of its residuals and coefficients."""

from dataclasses import dataclass

import numpy as np

from see_addin.cells import Cell
from see_addin.engine.estimation import Estimation
from see_addin.engine.solver import Solver
from see_addin.engine.system import Projection, System
from see_addin.expressions.evaluate import Mask
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Coefficient
from see_addin.options.results import Noise
from see_addin.problems import Problems, SeeError, count, listing
from see_addin.progress import track

PERCENTILES = {"p10": 0.1, "p50": 0.5, "p90": 0.9}
MOST_DRAWS = 1_000_000
FEW_DRAWS = 100
#: Every draw of every uncertain value is held, in four bytes, until the percentiles are taken.
MOST_VALUES = 500_000_000
#: Fewer common periods than this tell nothing of two equations' correlation.
SHORTEST_OVERLAP = 5
#: Up to this many equations, each pair's correlation comes from its own common periods.
MOST_PAIRED = 1000
_TOLERANCE = 1e-7
#: A chunk of draws gives each step of the tape about so many values, within so many for all paths.
_STEP_CELLS, _CHUNK_CELLS = 12_000, 12_000_000


@dataclass
class Bands:
    """``values`` go by percentile, variable and period. What no draw moves has the base run's values."""

    values: Array
    uncertain: list[str]
    draws: int
    failed: int


def draw_bands(estimation: Estimation, base: Projection, draws: int, problems: Problems) -> Bands | None:
    system, cell = base.system, estimation.model.settings.cell("draws")
    noises, scales, sources = _sources(estimation, system)
    if not noises:
        problems.warn("No forecast rests on an estimate, so the draws give no bands.", "Clear draws.", cell)
        return None
    uncertain = system.downstream(sources)
    rows, solver = [system.index[key] for key in uncertain], Solver(system)
    cells = np.zeros_like(system.computed)
    cells[rows] = system.computed[rows]
    if cells.sum() * draws > MOST_VALUES:
        most = MOST_VALUES // cells.sum()
        raise SeeError(f"{draws:,} draws of this model need too much memory.", f"Ask for {most:,} at most.", cell)
    centre = base.values[cells]
    deviations = _deviations(solver, noises, scales, cells, draws, estimation.model.settings.seed)
    failed = np.isnan(deviations.max(axis=0))
    _report(failed, deviations, cells, system, problems, cell)
    if failed.all():
        return None
    deviations[:, failed] = np.nan
    deviations.sort(axis=1)
    bands = np.repeat(base.values[None], len(PERCENTILES), axis=0)
    good = draws - int(failed.sum())
    for band, share in zip(bands, PERCENTILES.values()):
        below, part = divmod(share * (good - 1), 1)
        low, high = deviations[:, int(below)], deviations[:, min(int(below) + 1, good - 1)]
        with np.errstate(invalid="ignore"):
            band[cells] = centre + low + part * (high - low)
    return Bands(bands, uncertain, draws, draws - good)


def _deviations(solver: Solver, noises: list[Noise], scales: Array, cells: Mask, draws: int, seed: int) -> np.ndarray:
    """Each cell's distance from the base run in every draw, solved in chunks that fit the processor's cache."""
    known = solver.system.known
    deviations = np.empty((cells.sum(), draws), np.float32)
    steps = sum(len(phase.steps) for phase in solver.tape.phases)
    chunk = max(16, min(_STEP_CELLS * steps // solver.tape.size, _CHUNK_CELLS // known.size))
    with np.errstate(over="ignore"):
        sampler = _Sampler(noises, scales, solver.periods, seed)
        for start in track(range(0, draws, chunk), "Drawing"):
            size = min(chunk, draws - start)
            repeated = np.broadcast_to(known[:, :, None], (*known.shape, size + 1))
            values = solver.run(repeated, sampler.draw(size), _TOLERANCE)[cells]
            deviations[:, start : start + size] = values[:, 1:] - values[:, :1]
    return deviations


def _sources(estimation: Estimation, system: System) -> tuple[list[Noise], Array, set[str]]:
    """What is uncertain, each shock's standard deviation in every period, and the variables that it enters."""
    noises, scales, keys = [], [], set()
    for equation in estimation.equations:
        fit = equation.fit
        if not (fit and fit.noise and equation.forecasts and equation.table is estimation.model.data):
            continue
        own = [rule.variable.key for rule in fit.rules]
        applies = np.logical_or.reduce(system.computed[[system.index[key] for key in own]])
        for noise in fit.noise if applies.any() else ():
            scale = np.full(system.axis.size, noise.sd)
            if noise.spread is not None and len(noise.spread):
                steps = np.sqrt(np.diff(np.maximum.accumulate(noise.spread) ** 2, prepend=0.0))
                scale = steps[np.clip(np.cumsum(applies) - 1, 0, len(steps) - 1)]
            noises.append(noise)
            scales.append(scale)
            keys.update(own)
    return noises, np.array(scales), keys


def correlation_root(residuals: Array) -> Array:
    """A matrix with rows of length 1, or of zeros, whose products are the equations' correlations.

    ``residuals`` has a row for each equation, with NaN outside its sample. There may be more rows than periods.
    """
    root = np.nan_to_num(residuals)
    root, seen = _unit_rows(root[:, root.any(axis=0)]), ~np.isnan(residuals[:, root.any(axis=0)])
    if len(root) <= MOST_PAIRED and (not seen.all() or len(root) < root.shape[1]):
        within = root**2 @ seen.T  # how much of one equation's variance lies in another's sample
        overlap = seen.astype(float) @ seen.T
        sound = (within * within.T > 0) & ((overlap >= SHORTEST_OVERLAP) | np.eye(len(root), dtype=bool))
        correlations = np.where(sound, root @ root.T / np.sqrt(np.where(sound, within * within.T, 1)), 0.0)
        # Pairs from different periods need not fit together: leave out the directions of negative variance.
        variances, directions = np.linalg.eigh(correlations)
        kept = variances > 1e-10
        signs = np.sign(np.arange(1, len(root) + 1) ** 0.5 @ directions[:, kept])  # the same on every machine
        root = _unit_rows(directions[:, kept] * signs * np.sqrt(variances[kept]) * root.any(axis=1, keepdims=True))
    return root


def _unit_rows(matrix: Array) -> Array:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


class _Sampler:
    """The first column of all that it draws is the base run, which large loops take their slopes from."""

    def __init__(self, noises: list[Noise], scales: Array, periods: list[int], seed: int) -> None:
        self.noises, self.scales, self.periods = noises, np.nan_to_num(scales), periods
        self.random = np.random.default_rng(seed)
        self.root = correlation_root(np.array([noise.residuals for noise in noises]))
        self.alone = np.flatnonzero(~self.root.any(axis=1))
        self.centres = [np.array([[leaf.value] for leaf in noise.coefficients]) for noise in noises]

    def _normal(self, *shape: int) -> Array:
        values = self.random.standard_normal(shape)
        values[..., 0] = 0
        return values

    def draw(self, size: int) -> dict[Coefficient, Array]:
        shocks = np.zeros((self.scales.shape[1], len(self.noises), size + 1))
        for period in self.periods:
            np.matmul(self.root, self._normal(self.root.shape[1], size + 1), out=shocks[period])
            shocks[period, self.alone] = self._normal(len(self.alone), size + 1)
            shocks[period] *= self.scales[:, period, None]
        drawn = {noise.shock: shocks[:, number] for number, noise in enumerate(self.noises)}
        for noise, centre in zip(self.noises, self.centres):
            if noise.root.size:
                drawn.update(zip(noise.coefficients, centre + noise.root @ self._normal(noise.root.shape[1], size + 1)))
        return drawn


def _report(
    failed: Mask, deviations: np.ndarray, cells: Mask, system: System, problems: Problems, cell: Cell | None
) -> None:
    draws = len(failed)
    if draws < FEW_DRAWS:
        problems.warn(f"Bands from {count(draws, 'draw')} are rough.", "Ask for 1,000 or more.", cell)
    if failed.any():
        rows, periods = np.nonzero(cells)
        holes = np.isnan(deviations[:, failed.argmax()])
        first = periods[holes].min()
        names = list(system.names.values())
        lost = listing([names[row] for row in rows[holes & (periods == first)]], most=4)
        rest = "there are no bands" if failed.all() else "the bands leave them out, and so understate the risk"
        problems.warn(
            f"{failed.sum():,} of {count(draws, 'draw')} failed, the first with no value for {lost} "
            f"in {system.axis.label(first)}; {rest}.",
            "Look for a log or root of what can turn negative, or for a loop that can lose its solution.",
            cell,
        )
