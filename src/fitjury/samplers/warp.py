"""Coordinates, learnt from a cloud of points in the cube, in which that cloud is nearly Gaussian.

Any invertible map leaves a Metropolis sampler exact, so a poor one costs only time.
"""

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from fitjury.basics.arrays import Array
from fitjury.basics.frame import Frame
from fitjury.core.problem import Problem
from fitjury.samplers.seam import seams, turned
from fitjury.samplers.shear import Shear

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
_FAVOUR_STRETCHED = 0.6  # nats
UNIT_GAUSSIAN_ENTROPY = float(_LOG_ROOT_TWO_PI + 0.5)


class Warp:
    def __init__(self, cube: Array, problem: Problem, *, stretch_edges: bool) -> None:
        """An unbounded parameter becomes its normal score. A bounded one stays as it is, or has its
        edges stretched out, which makes it logarithmic near them."""
        self._normal = np.array([not prior.bounded for prior in problem.priors.values()])
        self._logistic = ~self._normal & _near_an_edge(cube) & stretch_edges
        self._seams = seams(cube, problem.is_periodic)
        opened = self._opened(cube)
        self._frame = _along_the_curve(Frame.around(opened), opened)
        self._shear = Shear(self._frame.whiten(opened))
        self._log_volume = self._frame.log_volume
        # The entropy, in the cube, of the Gaussian that these coordinates fit to the cloud.
        self.entropy = float(self.from_cube(cube)[1].mean()) + cube.shape[1] * UNIT_GAUSSIAN_ENTROPY

    @classmethod
    def best_for(cls, cube: Array, problem: Problem) -> "Warp":
        plain = cls(cube, problem, stretch_edges=False)
        if not _near_an_edge(cube).any():
            return plain
        stretched = cls(cube, problem, stretch_edges=True)
        # A polynomial may fit the points as well, but only a logarithm follows a tail into the
        # edge.
        return stretched if stretched.entropy < plain.entropy + _FAVOUR_STRETCHED else plain

    def from_cube(self, cube: Array) -> tuple[Array, Array]:
        """The coordinates, and the log volume in the cube of a unit of them at each point."""
        opened = self._opened(cube)
        coords, log_volume = self._shear.straighten(self._frame.whiten(opened))
        return coords, log_volume + self._log_stretch(opened)

    def to_cube(self, coords: Array) -> tuple[Array, Array]:
        """The inverse. A point outside the cube has a log volume of -inf."""
        white, log_volume = self._shear.bend(coords)
        cube = self._frame.colour(white)
        log_stretch = log_volume + self._log_stretch(cube)
        for chosen, close in ((self._normal, ndtr), (self._logistic, expit)):
            if chosen.any():
                cube[:, chosen] = close(cube[:, chosen])
        log_stretch[~((cube > 0) & (cube < 1)).all(axis=1)] = -np.inf
        return turned(cube, self._seams), log_stretch

    def _opened(self, cube: Array) -> Array:
        opened = np.clip(turned(cube, -self._seams), 1e-300, 1 - 2.0**-53)
        opened[:, self._normal] = ndtri(opened[:, self._normal])
        opened[:, self._logistic] = logit(opened[:, self._logistic])
        return opened

    def _log_stretch(self, opened: Array) -> Array:
        total = np.full(len(opened), self._log_volume)
        if self._normal.any():
            total -= (0.5 * opened[:, self._normal] ** 2 + _LOG_ROOT_TWO_PI).sum(axis=1)
        if self._logistic.any():
            size = np.abs(opened[:, self._logistic])
            total -= (size + 2 * np.log1p(np.exp(-size))).sum(axis=1)
        return total


def _near_an_edge(cube: Array) -> Array:
    return np.asarray(np.minimum(cube, 1 - cube).min(axis=0) < cube.std(axis=0))


def _along_the_curve(frame: Frame, points: Array) -> Frame:
    """Leads with a parameter if the rest bend about it far more than about the longest axis."""
    white = frame.whiten(points)
    directions = np.vstack([np.eye(1, white.shape[1]), frame.axes.T])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    along = directions @ white.T
    bends = along**2 - 1
    bends -= np.mean(bends * along, axis=1, keepdims=True) * along
    explained = np.sum((bends @ white / len(white)) ** 2, axis=1) / (bends.var(axis=1) + 1e-12)
    best = int(explained.argmax())
    clearly = 1 - explained[best] < 0.3 * (1 - explained[0])
    return frame.led_by(directions[best]) if clearly else frame
