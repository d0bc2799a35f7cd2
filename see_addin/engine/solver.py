"""Solving a system period by period, for one path or for many draws at once."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from see_addin.engine.system import Projection, System
from see_addin.engine.tape import Phase, Tape, play
from see_addin.expressions.evaluate import evaluate
from see_addin.expressions.functions import Array
from see_addin.expressions.tree import Coefficient
from see_addin.numerics.loops import Loops
from see_addin.progress import track

TOLERANCE = 1e-13
_PROBE_CELLS = 4_000_000


class Solver:
    """Compiled once for a system, and run for any values of it. What cannot be worked out is NaN."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.periods = np.flatnonzero(system.computed.any(axis=0)).tolist()
        always = dict(zip(system.names, (system.computed.sum(axis=1) == len(self.periods)).tolist()))
        rules = {key: system.rules[key].expression for key in system.needs}
        self.tape = Tape(rules, system.needs, {key for key in rules if not always[key]})

    def project(self) -> Projection:
        return Projection(self.system, self.run(self.system.known[:, :, None])[:, :, 0])

    def run(
        self,
        known: Array,
        drawn: Mapping[Coefficient, Array] | None = None,
        tolerance: float = TOLERANCE,
        persist: bool = True,
    ) -> Array:
        """``known`` and the result go by variable, period and draw.

        ``drawn`` replaces coefficients with a value for each draw, and shocks with one for each period and draw.
        """
        system, tape, drawn = self.system, self.tape, drawn or {}
        draws = known.shape[2]
        known = known.transpose(1, 0, 2)
        # One more period, all NaN, stands for the time before the axis.
        values = np.empty((len(known) + 1, *known.shape[1:]))
        values[:-1], values[-1] = known, np.nan
        values[:-1][system.computed.T] = np.nan
        registers = np.full((tape.size, draws), np.nan)
        constants = [leaf.value if isinstance(leaf, Coefficient) else leaf for leaf in tape.constants]
        registers[list(tape.constants.values())] = np.array(constants)[:, None]
        redrawn = {tape.constants[leaf]: path for leaf, path in drawn.items() if leaf in tape.constants}
        for register, path in redrawn.items():
            registers[register] = path if path.ndim == 1 else 0.0
        shocks = {register: path for register, path in redrawn.items() if path.ndim == 2}
        scope = Projection(system, known[:, :, 0].T)
        timed = np.array([evaluate(leaf, scope) for leaf in tape.timed]).reshape(-1, system.axis.size, 1)
        loads, timed_registers = np.array([*tape.loads.values()], int), list(tape.timed.values())
        loaded, lags = np.array([(system.index[key], lag) for key, lag in tape.loads], int).reshape(-1, 2).T
        solved = np.array([system.index[key] for key in tape.results], int)
        results = np.array([*tape.results.values()], int)
        phases = [_Player(phase, system, registers, tolerance, persist) for phase in tape.phases]
        with np.errstate(all="ignore"):
            for period in track(self.periods, "Simulating"):
                sources = np.maximum(period - lags, -1)
                registers[loads] = values[sources, loaded]
                if system.static:
                    actual = np.where(((lags > 0) & (sources >= 0))[:, None], known[sources, loaded], np.nan)
                    registers[loads] = np.where(np.isnan(actual), registers[loads], actual)
                registers[timed_registers] = timed[:, period]
                for register, path in shocks.items():
                    registers[register] = path[period]
                for player in phases:
                    player.play(values, period)
                applies = system.computed[solved, period]
                outcome = registers[results[applies]]
                outcome[np.isinf(outcome)] = np.nan
                values[period, solved[applies]] = outcome
        return values[:-1].transpose(1, 0, 2)


class _Player:
    """Plays one phase of the tape in each period, solving its loops if it has any."""

    def __init__(self, phase: Phase, system: System, registers: Array, tolerance: float, persist: bool) -> None:
        self.phase, self.registers, self.persist = phase, registers, persist
        if phase.sizes:
            self.loops = Loops(phase.sizes, partial(self.sweep, registers), self.probe, tolerance)
            self.torn = np.array([system.index[key] for key in phase.torn])
            self.closed = np.logical_and.reduce(system.computed[[system.index[key] for key in phase.members]])

    def sweep(self, registers: Array, guesses: Array) -> Array:
        registers[self.phase.guesses] = guesses
        play(self.phase.steps, registers)
        return registers[self.phase.results]

    def probe(self, guesses: Array) -> Array:
        inputs, results = self.phase.inputs, []
        width = max(1, _PROBE_CELLS // len(self.registers))
        for start in range(0, guesses.shape[1], width):
            piece = guesses[:, start : start + width]
            scratch = np.empty((len(self.registers), piece.shape[1]))
            scratch[inputs] = self.registers[inputs, :1]
            results.append(self.sweep(scratch, piece))
        return np.concatenate(results, axis=1)

    def play(self, values: Array, period: int) -> None:
        if not self.phase.sizes:
            return play(self.phase.steps, self.registers)
        # A given value may cut a loop open. Then its other values follow exactly, without a search.
        found = values[period, self.torn]
        while not self.closed[period]:
            before, found = found, self.sweep(self.registers, found)
            if np.isnan(found).sum() >= np.isnan(before).sum():
                break
        if (open_ := np.isnan(found)).any():
            start = np.where(open_, values[period - 1, self.torn], found)
            solution = self.loops.solve(start, self.persist)
            found = np.where(open_, solution, found)
        unsolved = np.isnan(found)
        self.registers[self.phase.results] = np.where(unsolved, np.nan, self.sweep(self.registers, found))
        return None
