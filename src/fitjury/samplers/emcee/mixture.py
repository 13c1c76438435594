"""A mixture of Student's t distributions, fitted to walkers and used to propose afresh."""

import numpy as np

from fitjury.basics.arrays import Array
from fitjury.basics.frame import Frame
from fitjury.basics.weighted import log_sum, normalised

_DEGREES_OF_FREEDOM = 6
_BROAD_SHARE = 0.05  # of a component over all the points, which reaches what the others miss
_ITERATIONS = 12


class Mixture:
    def __init__(self, points: Array, components: int, rng: np.random.Generator) -> None:
        self.frame = Frame.around(points)
        white = self.frame.whiten(points)
        self.ndim = white.shape[1]
        self._update(white, np.ones((1, len(white))))
        if components > 1:
            membership = _seeded_membership(white, components, rng)
            for _ in range(_ITERATIONS):
                self._update(white, membership)
                membership = normalised((self.log_heights - 0.5 * self._distances(white)).T).T
            self._update(white, np.vstack([membership, np.full(len(white), _BROAD_SHARE)]))

    def __call__(self, coords: Array, random: np.random.RandomState) -> tuple[Array, Array]:
        """emcee's proposal function: new points, and the log ratio of proposal densities."""
        count = len(coords)
        chosen = np.minimum(
            np.searchsorted(np.cumsum(self.shares), random.rand(count)), len(self.shares) - 1
        )
        stretch = np.sqrt(_DEGREES_OF_FREEDOM / random.chisquare(_DEGREES_OF_FREEDOM, (count, 1)))
        offsets = np.einsum(
            "nij,nj->ni", self.roots[chosen], random.randn(count, self.ndim) * stretch
        )
        white = self.centres[chosen] + offsets
        density = self._log_density(np.concatenate([self.frame.whiten(coords), white]))
        return self.frame.colour(white), density[:count] - density[count:]

    def _log_density(self, white: Array) -> Array:
        power = (_DEGREES_OF_FREEDOM + self.ndim) / 2
        return log_sum(
            self.log_heights - power * np.log1p(self._distances(white) / _DEGREES_OF_FREEDOM),
            axis=0,
        )

    def _distances(self, white: Array) -> Array:
        offsets = self.inverses @ (white.T - self.centres[:, :, None])
        return np.asarray(np.einsum("kin,kin->kn", offsets, offsets))

    def _update(self, white: Array, membership: Array) -> None:
        sizes = membership.sum(axis=1)
        kept = sizes >= min(3 * self.ndim + 3, sizes.max())
        weights = membership[kept] / sizes[kept, None]
        self.shares = sizes[kept] / sizes[kept].sum()
        self.centres = weights @ white
        offsets = white.T - self.centres[:, :, None]
        covariances = (offsets * weights[:, None]) @ offsets.transpose(0, 2, 1)
        self.roots = np.linalg.cholesky(covariances + 1e-10 * np.eye(self.ndim))
        self.inverses = np.linalg.inv(self.roots)
        log_widths = np.log(np.diagonal(self.roots, axis1=1, axis2=2)).sum(axis=1)
        self.log_heights = (np.log(self.shares) - log_widths)[:, None]


def _seeded_membership(white: Array, components: int, rng: np.random.Generator) -> Array:
    """Each point given to the nearest of some well-separated seeds, as in k-means++."""
    distances = [np.sum((white - white[rng.integers(len(white))]) ** 2, axis=1)]
    nearest = distances[0]
    for _ in range(components - 1):
        seed = np.searchsorted(np.cumsum(nearest), rng.random() * nearest.sum())
        distances.append(np.sum((white - white[seed]) ** 2, axis=1))
        nearest = np.minimum(nearest, distances[-1])
    return np.asarray(np.argmin(distances, axis=0) == np.arange(components)[:, None], dtype=float)
