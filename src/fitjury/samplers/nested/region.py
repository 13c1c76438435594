"""A union of a library's bounding ellipsoids, drawn from with array code."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitjury.basics.arrays import Array
from fitjury.basics.frame import Frame
from fitjury.basics.weighted import log_sum, normalised
from fitjury.samplers.seam import inside_cube, seams, turned

_LOOSE = 5

# (points, their expected log volume, whether to split) -> each ellipsoid's centre and axes
Bounder = Callable[[Array, float, bool], list[tuple[Array, Array]]]


@dataclass(frozen=True)
class Bounding:
    bounder: Bounder
    enlarge: float
    split_above: float  # how many times too large one ellipsoid may be


class Region:
    def __init__(self, live: Array, log_volume: float, periodic: Array, bounding: Bounding) -> None:
        self.ndim = ndim = live.shape[1]
        self.seams = seams(live, periodic)
        live = turned(live, -self.seams)
        # Both libraries treat tiny or very unequal axes as singular, so they get a round cloud.
        self.frame = Frame.around(live)
        white, expected = self.frame.whiten(live), log_volume - self.frame.log_volume
        ellipsoids = bounding.bounder(white, expected, False)
        excess = _log_volume(ellipsoids[0][1]) - expected - ndim / 10
        self.is_loose = excess > math.log(_LOOSE)  # as one ellipsoid
        self.was_split = excess > math.log(bounding.split_above)
        if self.was_split:
            ellipsoids = bounding.bounder(white, expected, True)
        self.centres = np.array([centre for centre, _ in ellipsoids])
        self.axes = np.array([axes for _, axes in ellipsoids]) * bounding.enlarge ** (1 / ndim)
        self.inverses = np.linalg.inv(self.axes)
        log_volumes = np.array([_log_volume(axes) for axes in self.axes])
        self.shares = normalised(log_volumes)
        self.exceeds_cube = log_sum(log_volumes) + self.frame.log_volume > 0

    def draw(self, attempts: int, rng: np.random.Generator) -> Array:
        """Uniform points of the region that lie in the cube: at most `attempts` of them."""
        if self.exceeds_cube:
            points = rng.random((attempts, self.ndim))
            return turned(points[self._overlaps(self.frame.whiten(points)) > 0], self.seams)
        white = rng.standard_normal((attempts, self.ndim))
        radii = rng.random(attempts) ** (1 / self.ndim)
        white *= (radii / np.sqrt(np.vecdot(white, white)))[:, None]
        owners = np.split(white, np.cumsum(rng.multinomial(attempts, self.shares))[:-1])
        for ball, centre, axes in zip(owners, self.centres, self.axes, strict=True):
            ball[:] = centre + ball @ axes.T
        if len(self.centres) > 1:
            kept = np.flatnonzero(rng.random(attempts) * self._overlaps(white) < 1)
            white = white[rng.permutation(kept)]
        points = self.frame.colour(white)
        return turned(points[inside_cube(points)], self.seams)

    def _overlaps(self, white: Array) -> Array:
        count = np.zeros(len(white), dtype=int)
        for centre, inverse in zip(self.centres, self.inverses, strict=True):
            offsets = inverse @ (white.T - centre[:, None])
            count += np.einsum("ij,ij->j", offsets, offsets) <= 1
        return count


def _log_volume(axes: Array) -> float:
    ball = len(axes) / 2 * math.log(math.pi) - math.lgamma(len(axes) / 2 + 1)
    return ball + float(np.linalg.slogdet(axes)[1])
