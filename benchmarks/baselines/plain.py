"""The baseline: both tutorials' work, done with plain library calls at the tutorials' settings.

Usage: plain.py sine|noisy OUT_DIR. Prints CPU seconds per stage, then the results, as JSON.
"""

import json
import sys
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

REPORT = {"cpu": {}}


@contextmanager
def stage(name):
    start = time.process_time()
    yield
    REPORT["cpu"][name] = round(time.process_time() - start, 2)


def sine(out):
    with stage("imports"):
        import emcee
        import matplotlib.pyplot as plt
        import nestle
        import numpy as np
        import pandas as pd
        from chainconsumer import Chain, ChainConsumer, Truth
        from scipy import optimize, stats

    legacy = np.random.RandomState(0)
    x = 5 * legacy.uniform(size=20)
    y = np.sin(x) + 1 + 0.3 * legacy.normal(size=20)

    def pulls(p):
        return (y - p[0] * (np.sin(x) + p[1])) / 0.3

    def logl(p):
        return -0.5 * np.sum(pulls(p) ** 2) if 0 <= p[0] <= 2 and 0 <= p[1] <= 2 else -np.inf

    runs = {}
    with stage("leastsq"):
        best, cov = optimize.leastsq(pulls, [2, 2], full_output=True)[:2]
        runs["leastsq"] = legacy.multivariate_normal(best, cov, 100_000), np.ones(100_000)
    with stage("emcee"):
        walkers = emcee.EnsembleSampler(100, 2, logl)
        walkers.run_mcmc(2 * legacy.uniform(size=(100, 2)), 1000)
        runs["emcee"] = walkers.get_chain(discard=500, flat=True), np.ones(50_000)
    with stage("nestle"):
        nested = nestle.sample(
            logl, lambda u: 2 * u, 2, npoints=3000, method="multi", rstate=legacy
        )
        runs["nestle"] = nested.samples, nested.weights
    with stage("corner"):
        consumer = ChainConsumer()
        for name, (points, weights) in runs.items():
            frame = pd.DataFrame({"a": points[:, 0], "b": points[:, 1], "weight": weights})
            consumer.add_chain(Chain(samples=frame[frame.weight > 0], name=name))
        consumer.add_truth(Truth(location={"a": 1, "b": 1}))
        consumer.plotter.plot().savefig(out / "corner.pdf")
    with stage("bands"):
        grid = np.linspace(0, 5, 50)
        for name, (points, weights) in runs.items():
            curves = points[:, :1] * (np.sin(grid) + points[:, 1:])
            edges = np.quantile(
                curves, stats.norm.cdf(range(-2, 3)), axis=0, weights=weights, method="inverted_cdf"
            )
            figure, axes = plt.subplots()
            axes.errorbar(x, y, 0.3, fmt="o")
            axes.plot(grid, edges[2])
            for k in (0, 1):
                axes.fill_between(grid, edges[k], edges[4 - k], alpha=0.3)
            figure.savefig(out / f"band_{name}.pdf")
    REPORT["nestle"] = {"calls": int(nested.ncall), "ess": round(1 / np.sum(nested.weights**2))}


def noisy(out):
    with stage("imports"):
        import dynesty
        import numpy as np
        from dynesty import plotting, utils

    rng = np.random.default_rng(819)
    peak = -1.5 * np.log(2 * np.pi)

    def exact(p):
        return peak - 0.5 * p @ p

    def estimate(p):
        return exact(rng.normal(p, 1.0)) + 1.5

    def run(logl, **options):
        sampler = dynesty.DynamicNestedSampler(
            logl, lambda u: 20 * u - 10, 3, bound="single", sample="unif", rstate=rng, **options
        )
        sampler.run_nested(maxiter=20_000, use_stop=False, print_progress=False)
        return sampler.results

    def variance(result):
        return np.diag(utils.mean_and_cov(result.samples, result.importance_weights())[1]).mean()

    def replicate(result):
        resampled, index = utils.resample_run(result, rstate=rng, return_idx=True)
        return utils.jitter_run(resampled, rstate=rng), index

    def budget(name, result, new_logl=None):
        with stage(f"budget_{name}"):
            values = []
            for _ in range(50):
                again, index = replicate(result)
                values.append(
                    variance(
                        again if new_logl is None else utils.reweight_run(again, new_logl(index))
                    )
                )
        REPORT[f"variance_{name}"] = [round(float(f(values)), 4) for f in (np.mean, np.std)]

    with stage("dynesty_noiseless"):
        clean = run(exact)
    with stage("dynesty_noisy"):
        dirty = run(estimate, update_interval=50.0)
    with stage("realisations"):
        table = np.array([[estimate(p) for p in dirty.samples] for _ in range(50)])
        mean = table.mean(axis=0)
        error = np.std([table[rng.integers(50, size=50)].mean(axis=0) for _ in range(500)], axis=0)
    budget("noiseless", clean)
    budget("noisy", dirty)
    budget("naive", dirty, lambda i: np.array([estimate(p) for p in dirty.samples[i]]))
    budget("bootstrap", dirty, lambda i: rng.normal(mean[i], error[i]))
    with stage("figures"):
        plotting.runplot(dirty, fig=plotting.runplot(clean))[0].savefig(out / "run.pdf")
        fixed = utils.reweight_run(dirty, np.array([exact(p) for p in dirty.samples]))
        boot = utils.reweight_run(dirty, rng.normal(mean, error))
        for name, other in {"noisy": dirty, "exact": fixed, "bootstrap": boot}.items():
            plotting.cornerplot(other, color="red", fig=plotting.cornerplot(clean))[0].savefig(
                out / f"{name}.pdf"
            )
    for name, result in {"noiseless": clean, "noisy": dirty}.items():
        REPORT[name] = {"lnz": round(float(result.logz[-1]), 3), "calls": int(result.ncall.sum())}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    {"sine": sine, "noisy": noisy}[sys.argv[1]](folder)
    REPORT["cpu"]["total"] = round(time.process_time(), 2)
    print(json.dumps(REPORT))
