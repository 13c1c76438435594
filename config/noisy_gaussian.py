"""A unit Gaussian likelihood, and an estimate of it whose logarithm is unbiased."""

import numpy as np
from numpy.typing import NDArray

JITTER = 1.0


def exact(theta: NDArray[np.float64]) -> NDArray[np.float64]:
    ndim = theta.shape[-1]
    return -0.5 * (np.vecdot(theta, theta) + ndim * np.log(2 * np.pi))


def estimate(theta: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
    """The likelihood at a jittered point, plus what the jitter takes from it on average."""
    jittered = theta + JITTER * rng.standard_normal(theta.shape)
    return exact(jittered) + theta.shape[-1] * JITTER**2 / 2
