"""Brings the walkers from the prior to the posterior, so that none is left stranded on the way."""

import numpy as np

from fitjury.basics.arrays import Array
from fitjury.basics.weighted import kish_size, log_sum, normalised, resample
from fitjury.samplers.emcee.ensemble import Ensemble
from fitjury.samplers.prior_draws import draw_above_floor

_FIRST_DRAWS_PER_WALKER = 5
_FEWEST_STEPS, _MOST_STEPS = 4, 40


def temper(ensemble: Ensemble, walkers: int) -> float:
    """Leaves the ensemble at the posterior. Returns the rough ln Z that comes with the journey."""
    rng = ensemble.rng
    count = max(_FIRST_DRAWS_PER_WALKER * walkers, 1000)
    cube, values, drawn = draw_above_floor(ensemble.target, count, rng)
    cube, values = cube[values > -np.inf], values[values > -np.inf]
    log_evidence = float(np.log(len(values) / drawn))
    while True:
        rise = _next_rise(values, 1 - ensemble.beta)
        log_evidence += float(log_sum(rise * values) - np.log(len(values)))
        weights = normalised(rise * (values - values.max()))
        ensemble.beta = 1.0 if rise == 1 - ensemble.beta else ensemble.beta + rise
        chosen = rng.choice(len(weights), walkers, p=weights)
        ensemble.place(cube[chosen], values[chosen])
        ensemble.tune(cube[resample(weights, len(weights), rng.random())])
        cube, values = _mix(ensemble)
        if ensemble.beta == 1:
            ensemble.tune(cube)
            return log_evidence


def _next_rise(values: Array, most: float) -> float:
    """The step in beta that leaves half of the points effective."""
    below = values - values.max()
    low, high = -80.0, float(np.log(most))
    if kish_size(normalised(most * below)) >= len(values) / 2:
        return most
    for _ in range(12):
        middle = (low + high) / 2
        enough = kish_size(normalised(np.exp(middle) * below)) >= len(values) / 2
        low, high = (middle, high) if enough else (low, middle)
    return float(np.exp(high))


def _mix(ensemble: Ensemble) -> tuple[Array, Array]:
    """Steps until the walkers have left their starts. Returns the later positions, pooled."""
    begin = ensemble.cube
    cubes, values = [], []
    for _ in ensemble.steps(_MOST_STEPS):
        cubes.append(ensemble.cube)
        values.append(ensemble.log_likelihood)
        travelled = np.mean((cubes[-1] - begin) ** 2, axis=0) / np.maximum(
            2 * begin.var(axis=0), 1e-300
        )
        moved = np.mean(cubes[-1][:, 0] != begin[:, 0])
        if len(cubes) >= _FEWEST_STEPS and moved > 0.9 and travelled.min() > 0.5:
            break
    later = slice(len(cubes) // 4, None, 1 + len(cubes) // 16)
    return np.concatenate(cubes[later]), np.concatenate(values[later])
