"""emcee's walkers, their coordinates and their moves."""

from collections.abc import Iterator
from typing import Any

import emcee
import numpy as np
from scipy.special import ndtr, ndtri

from fitjury.basics.arrays import Array
from fitjury.core.target import Target
from fitjury.samplers.emcee.mixture import Mixture
from fitjury.samplers.seam import inside_cube, seams, turned

_MOST_COMPONENTS = 48
_MOST_POINTS_TO_FIT = 5000
_GOOD_ACCEPTANCE = 0.35


class _BatchedSampler(emcee.EnsembleSampler):  # type: ignore[misc]
    def compute_log_prob(self, coords: Array) -> Any:
        # emcee's own version unpacks the results one walker at a time, even with `vectorize`.
        return self.log_prob_fn.f(coords)


class _FreshMove(emcee.moves.MHMove):  # type: ignore[misc]
    def __init__(self, mixture: Mixture) -> None:
        super().__init__(mixture)
        self.rates: list[float] = []

    def tune(self, state: Any, accepted: Array) -> None:
        self.rates.append(float(accepted.mean()))


class Ensemble:
    """Bounded parameters move in the cube, and the others as normal scores, where their priors
    have no edge. Either space alone leaves some common posteriors badly curved."""

    def __init__(self, target: Target, rng: np.random.Generator, moves: str) -> None:
        self.target, self.rng, self.moves = target, rng, moves
        self.unbounded = np.array([not prior.bounded for prior in target.problem.priors.values()])
        self.seams = np.zeros(target.ndim)
        self.beta = 0.0
        self.components = 1
        self.acceptance = 1.0  # of fresh proposals, when last measured
        self._fresh: _FreshMove | None = None
        self._coords = self.log_likelihood = np.empty(0)

    @property
    def cube(self) -> Array:
        return turned(self._unturned(self._coords), self.seams)

    def place(self, cube: Array, log_likelihood: Array) -> None:
        self._coords, self.log_likelihood = self._from_cube(cube), log_likelihood

    def tune(self, cube: Array) -> None:
        """Fits the proposals to these points, with more components if too few were accepted."""
        walkers = self.cube
        self.seams = seams(cube, self.target.problem.is_periodic)
        self.place(walkers, self.log_likelihood)
        if self.moves != "auto":
            return
        if self._fresh and self._fresh.rates:
            self.acceptance = float(np.mean(self._fresh.rates))
            grow = self.acceptance < _GOOD_ACCEPTANCE * 0.97**self.target.ndim
            self.components = self.components * 2 if grow else self.components
        distinct = len(np.unique(cube[:, 0]))
        most = min(
            _MOST_COMPONENTS,
            min(distinct, _MOST_POINTS_TO_FIT) // (10 * self.target.ndim + self.target.ndim**2),
        )
        self.components = max(1, min(self.components, most))
        size = min(_MOST_POINTS_TO_FIT, (200 + 10 * self.target.ndim**2) * (1 + self.components))
        points = self._from_cube(cube[self.rng.permutation(len(cube))[:size]])
        self._fresh = _FreshMove(Mixture(points, self.components, self.rng))

    def steps(self, count: int) -> Iterator[None]:
        """Advances the walkers, pausing after each step."""
        log_prob = self.beta * self.log_likelihood + self._log_prior(self._coords)
        random = np.random.RandomState(self.rng.integers(1 << 32)).get_state()
        state = emcee.State(self._coords, log_prob, self.log_likelihood, random)
        sampler = _BatchedSampler(*self._coords.shape, self._log_prob, moves=self._moves())
        for moved in sampler.sample(
            state, iterations=count, tune=True, store=False, skip_initial_state_check=True
        ):
            self._coords, self.log_likelihood = moved.coords.copy(), moved.blobs.copy()
            yield

    def _moves(self) -> list[tuple[Any, float]]:
        if self.moves == "stretch":
            return [(emcee.moves.StretchMove(), 1.0)]
        usual = 2.38 / np.sqrt(2 * self.target.ndim)
        local = [(usual, 0.7), (usual / 5, 0.2), (1.0, 0.1)]
        fresh = 0.0 if not self._fresh else 0.8 if self.acceptance > 0.15 else 0.5
        moves = [(emcee.moves.DEMove(gamma0=gamma), (1 - fresh) * share) for gamma, share in local]
        return [*moves, (self._fresh, fresh)] if self._fresh else moves

    def _log_prob(self, coords: Array) -> tuple[Array, Array]:
        cube = self._unturned(coords)
        inside = inside_cube(cube)
        log_likelihood = np.full(len(cube), -np.inf)
        log_likelihood[inside] = self.target(turned(cube[inside], self.seams))
        return self.beta * log_likelihood + self._log_prior(coords), log_likelihood

    def _log_prior(self, coords: Array) -> Array:
        return np.asarray(-0.5 * coords**2 @ self.unbounded)

    def _unturned(self, coords: Array) -> Array:
        return np.where(self.unbounded, ndtr(coords), coords) if self.unbounded.any() else coords

    def _from_cube(self, cube: Array) -> Array:
        return np.where(self.unbounded, ndtri(cube), turned(cube, -self.seams))
