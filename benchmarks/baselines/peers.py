"""One peer on one reference problem, at or near its defaults: peers.py PEER FOLDER.

Prints one JSON line: CPU seconds (imports included), calls, n_eff, evidence and moments, in the
layout of a fit in summary.json. Peers get batched calls wherever they and the model allow it.
"""

import contextlib
import json
import sys
import time
import warnings

import numpy as np
from study import Study


class Target:
    """The problem on the unit cube, with its calls counted."""

    def __init__(self, folder):
        self.study, self.calls = Study(folder), 0
        self.ndim = len(self.study.names)
        probe = np.random.default_rng(0).random((self.ndim + 3, self.ndim))
        try:
            self.broadcasts = True
            self.broadcasts = np.allclose(self.many(probe), [self.one(u) for u in probe])
        except (ValueError, TypeError):
            self.broadcasts = False

    def one(self, u):
        self.calls += 1
        return float(self.study.log_likelihood(self.study.transform(u)))

    def many(self, u):
        if not self.broadcasts:
            return np.array([self.one(row) for row in u])
        self.calls += len(u)
        return self.study.log_likelihood(self.study.transform(u))


def unchanged(u):
    return np.array(u)


def dynesty(target, rng):
    from dynesty import NestedSampler

    sampler = NestedSampler(target.one, unchanged, target.ndim, rstate=rng)
    sampler.run_nested(print_progress=False)
    result = sampler.results
    return result.samples, result.importance_weights(), result.logz[-1], result.logzerr[-1]


def nestle(target, rng):
    import nestle

    result = nestle.sample(target.one, unchanged, target.ndim, npoints=1000, method="multi")
    return result.samples, result.weights, result.logz, result.logzerr


def emcee(target, rng):
    """From prior draws, until the chain is 100 autocorrelation times long."""
    from emcee import EnsembleSampler

    def log_posterior(u):
        out, inside = np.full(len(u), -np.inf), ((u > 0) & (u < 1)).all(axis=1)
        if inside.any():
            out[inside] = target.many(u[inside])
        return out

    walkers = max(32, 4 * target.ndim)
    sampler = EnsembleSampler(walkers, target.ndim, log_posterior, vectorize=True)
    sampler.run_mcmc(rng.random((walkers, target.ndim)), 1000)
    while not 100 * sampler.get_autocorr_time(tol=0).max() < sampler.iteration:
        sampler.run_mcmc(None, sampler.iteration // 2, skip_initial_state_check=True)
    tau = sampler.get_autocorr_time(tol=0).max()
    points = sampler.get_chain(discard=sampler.iteration // 2, thin=max(1, int(tau)), flat=True)
    return points, np.ones(len(points)), None, None


def ultranest(target, rng):
    from ultranest import ReactiveNestedSampler

    sampler = ReactiveNestedSampler(target.study.names, target.many, unchanged, vectorized=True)
    result = sampler.run(show_status=False, viz_callback=False)
    weighted = result["weighted_samples"]
    return weighted["points"], weighted["weights"], result["logz"], result["logzerr"]


PEERS = {peer.__name__: peer for peer in (dynesty, nestle, emcee, ultranest)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    np.random.seed(0)
    target = Target(sys.argv[2])
    with contextlib.redirect_stdout(sys.stderr):
        u, weights, log_evidence, error = PEERS[sys.argv[1]](target, np.random.default_rng(0))
    points, weights = target.study.transform(u), weights / weights.sum()
    mean = weights @ points
    std = np.sqrt(weights @ (points - mean) ** 2)
    fit = {
        "cpu": round(time.process_time(), 2),
        "n_calls": target.calls,
        "n_eff": round(1 / np.sum(weights**2)),
        "log_evidence": log_evidence,
        "log_evidence_error": error,
        "parameters": {
            name: {"mean": m, "std": s}
            for name, m, s in zip(target.study.names, mean, std, strict=True)
        },
    }
    print(json.dumps(fit))
