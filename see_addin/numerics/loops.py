"""Solving x = g(x) for many independent loops, and many draws of each, at once."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

#: Up to this many unknowns, a loop has a Jacobian for each draw; larger ones share the first draw's.
SMALL_LOOP = 8
_BUMP = 2.0**-17
_ROUNDING_FLOOR = 1e-9
_SINGULAR = 1e7
_OTHER_STARTS = (1.0, 1e3, 1e6, 1e12, 1e-2, -1.0)


class Loops:
    """x has a row for each unknown, loop after loop, and a column for each draw.

    ``sweep(x)`` gives g(x). ``probe(x)`` does so for any number of columns, all in the first draw.
    """

    def __init__(
        self, sizes: Sequence[int], sweep: Callable[[Array], Array], probe: Callable[[Array], Array], tolerance: float
    ) -> None:
        self.sweep, self.probe, self.tolerance = sweep, probe, tolerance
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.loop = np.repeat(np.arange(len(sizes)), sizes)
        self.place = np.arange(len(self.loop)) - self.starts[self.loop]
        self.largest = max(sizes)
        self._latest: list[Array] = []
        self.groups = [self.starts[np.equal(sizes, size), None] + np.arange(size) for size in sorted(set(sizes))]

    def solve(self, start: Array, persist: bool = True) -> Array:
        """The solution nearest the start, or NaN for a loop with none, or with no single one.

        Newton's method decides. Plain iteration goes first from afar, where it finds the stable solution,
        and takes over at kinks and steps. ``persist`` also tries other starts.
        """
        typical = np.where(np.abs(start) > 0, np.abs(start), 1.0)
        solution = np.full_like(start, np.nan)
        start = np.where(np.isnan(start), 1.0, start)
        attempts = [(start, 0.05, 20, 1.0)]
        if persist:
            attempts += [(start, 0.0, 30, 1.0), (start, 0.0, 100, 0.3)]
            attempts += [(np.full_like(start, other), 0.05, 20, 1.0) for other in _OTHER_STARTS]
        for x, near, sweeps, damping in attempts:
            unsolved = np.isnan(solution)
            if not unsolved.any():
                break
            x, g = self._iterate(np.where(unsolved, x, solution), typical, near, sweeps, damping)
            solution = np.where(unsolved, self._newton(x, g, typical), solution)
        return solution

    def _worst(self, values: Array) -> Array:
        """Each loop's largest magnitude, given to all its unknowns. NaN wins."""
        values = np.abs(values)
        for rows in self.groups:
            if rows.shape[1] > 1:
                values[rows] = values[rows].max(axis=1, keepdims=True)
        return values

    def _iterate(self, start: Array, typical: Array, near: float, sweeps: int, damping: float) -> tuple[Array, Array]:
        """Gauss-Seidel sweeps until near, undone where they do not help."""
        x = start
        g = first = self.sweep(x)
        gap = initial = self._worst((g - x) / _scale(x, g, typical))
        for _ in range(sweeps if (gap > 6 * near).any() else 0):
            x = np.where(gap > near, x + damping * (g - x), x)
            g = self.sweep(x)
            gap = self._worst((g - x) / _scale(x, g, typical))
            if not (gap > near).any():
                break
        better = gap < initial / 2
        return np.where(better, x, start), np.where(better, g, first)

    def _newton(self, x: Array, g: Array, typical: Array) -> Array:
        """Damped Newton steps, keeping the Jacobian for as long as it gives fast progress."""
        active = ~np.isnan(self._worst(g))
        solved = np.zeros_like(active)
        stale, inverses = True, list[Array]()
        for _ in range(60 if active.any() else 0):
            scale = _scale(x, g, typical)
            if fresh := stale:
                borrowed = [] if inverses else self._borrowed(x, g, scale)
                self._latest = inverses = borrowed or self._inverses(x, g, scale)
                fresh = not borrowed
            step = self._step(inverses, g - x)
            size = self._worst(step / scale)
            solved |= active & (size <= self.tolerance)
            active &= size > self.tolerance
            if not active.any():
                break
            tiny = self._worst(step / np.maximum(scale, typical)) <= _ROUNDING_FLOOR
            step = np.where(active, step, 0.0)
            for _ in range(10 if fresh else 1):
                trial = self.sweep(x + step)
                left = self._worst(self._step(inverses, trial - (x + step)) / scale)
                worse = active & ~(left < size)
                if not (worse & ~tiny).any():
                    break
                step = np.where(worse, step / 4, step)
            x, g = np.where(worse, x, x + step), np.where(worse, g, trial)
            at_floor = active & tiny & ~(left < size / 2)
            solved |= at_floor
            active &= ~(at_floor | (worse & fresh))
            stale = bool((active & ~(left < 0.2 * size)).any())
        # Far out on a steep curve a step is small too, so the equations themselves must hold as well.
        gap = self._worst((g - x) / np.maximum(np.abs(x), typical))
        return np.where(solved & (gap <= 100 * max(self.tolerance, _ROUNDING_FLOOR)), x, np.nan)

    def _borrowed(self, x: Array, g: Array, scale: Array) -> list[Array]:
        """Inverses that cost little and will probably do: a large loop's latest, or else the first draw's."""
        if self.largest > SMALL_LOOP:
            inverses = self._latest
        else:
            inverses = self._inverses(x, g, scale, shared=True) if x.shape[1] > 1 else []
        return [] if any(np.isnan(inverse[:, :, 0, 0]).any() for inverse in inverses) else inverses

    def _inverses(self, x: Array, g: Array, scale: Array, shared: bool = False) -> list[Array]:
        """For each size of loop, the inverse of I - dg/dx by loop and draw; NaN where it is singular."""
        shared = shared or self.largest > SMALL_LOOP or (x.shape[1] == 1 and self.largest > 2)
        if shared:
            draw = slice(0, 1)
            x, g, scale = x[:, draw], g[:, draw], scale[:, draw]
        bumps = (self.place == np.arange(self.largest)[:, None])[:, :, None] * (_BUMP * scale)
        moved = (
            self.probe((x + bumps)[:, :, 0].T).T[:, :, None] if shared else np.array([self.sweep(x + b) for b in bumps])
        )
        inverses = []
        for rows in self.groups:
            size, units = rows.shape[1], scale[rows].transpose(0, 2, 1)[:, :, :, None]
            slopes = (moved[:size, rows] - g[rows]).transpose(1, 3, 2, 0) / (_BUMP * units)
            inverse = _invert(np.eye(size) - slopes)
            # The diagonal does not depend on the unknowns' units.
            inverse[~(np.abs(inverse.diagonal(axis1=2, axis2=3)).max(axis=2) < _SINGULAR)] = np.nan
            inverses.append(inverse * units / units.swapaxes(2, 3))
        return inverses

    def _step(self, inverses: list[Array], residual: Array) -> Array:
        step = np.empty_like(residual)
        for rows, inverse in zip(self.groups, inverses):
            if rows.shape[1] == 1:
                step[rows[:, 0]] = inverse[:, :, 0, 0] * residual[rows[:, 0]]
            elif inverse.shape[1] == 1:
                step[rows] = inverse[:, 0] @ residual[rows]
            else:
                step[rows] = np.einsum("ldij,ljd->lid", inverse, residual[rows])
        return step


def _scale(x: Array, g: Array, typical: Array) -> Array:
    return np.maximum(np.maximum(np.abs(x), np.abs(g)), _ROUNDING_FLOOR * typical)


def _invert(matrices: Array) -> Array:
    if matrices.shape[-1] == 1:
        return 1 / matrices
    regular = np.isfinite(matrices.sum(axis=(2, 3)))
    regular[regular] = np.linalg.slogdet(matrices[regular])[0] != 0
    inverse = np.full_like(matrices, np.nan)
    inverse[regular] = np.linalg.inv(matrices[regular])
    return inverse
