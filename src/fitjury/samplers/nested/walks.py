"""Differential-evolution walks inside a contour, for shapes that ellipsoids fit badly."""

import numpy as np

from fitjury.basics.arrays import Array
from fitjury.core.target import Target
from fitjury.samplers.seam import inside_cube, seams, turned

_ACCEPTANCE = 0.25
_JUMP_EVERY = 8  # a step of a whole difference carries a walker between modes
_MEMORY_ALLOWED = 0.35
_LONGEST = 12


class Walks:
    def __init__(self, target: Target, rng: np.random.Generator) -> None:
        self.target, self.rng = target, rng
        self.shortest = self.steps = 20 + 2 * target.ndim
        self.scale = 1.2 / np.sqrt(target.ndim)

    def __call__(self, live: Array, count: int, threshold: float) -> tuple[Array, Array]:
        """New points above the threshold, from `count` of the live points, all of which are."""
        rng = self.rng
        seam = seams(live, self.target.problem.is_periodic)
        live = turned(live, -seam)
        begin = live[rng.permutation(len(live))[:count]]
        points, values = begin.copy(), np.full(count, -np.inf)
        first = rng.integers(len(live), size=(self.steps, count))
        second = (first + rng.integers(1, len(live), size=first.shape)) % len(live)
        spreads = np.exp(0.7 * rng.standard_normal((self.steps, count, 1)))
        for step in range(self.steps):
            jump = step % _JUMP_EVERY == 1
            length = spreads[step] ** 1e-3 if jump else self.scale * spreads[step]
            trial = points + length * (live[first[step]] - live[second[step]])
            rows = np.flatnonzero(inside_cube(trial))
            found = self.target(turned(trial[rows], seam))
            rows, found = rows[found > threshold], found[found > threshold]
            points[rows], values[rows] = trial[rows], found
            if not jump:
                self.scale = min(1.0, self.scale * np.exp(0.3 * (len(rows) / count - _ACCEPTANCE)))
        self._adapt_length(begin, points, live)
        moved = values > threshold
        return turned(points[moved], seam), values[moved]

    def _adapt_length(self, begin: Array, end: Array, live: Array) -> None:
        """Walks for longer while an end point remembers where it began."""
        travelled = np.mean((end - begin) ** 2, axis=0) / np.maximum(2 * live.var(axis=0), 1e-300)
        change = 1.25 if 1 - travelled.min() > _MEMORY_ALLOWED else 0.9
        self.steps = int(np.clip(self.steps * change, self.shortest, _LONGEST * self.shortest))
