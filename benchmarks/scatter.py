"""Whether real runs scatter as much as their errors say: scatter.py [RUNS [NDIM ...]]."""

import sys
from collections import Counter

import numpy as np
from shapes import gaussian

import fitjury
from fitjury.agreement.statistics import Statistics

SAMPLERS = ["emcee", "nestle", "dynesty"]


def main(runs: int = 20, *dimensions: int) -> None:
    print(
        "| Parameters | Sampler | Posterior: scatter / error | ln Z: scatter / error | ln Z: mean"
        " offset | Verdicts |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for ndim in dimensions or (2, 6, 20):
        shape = gaussian(ndim)
        results = [
            fitjury.fit(seed=seed, cores=1, samplers=SAMPLERS, **shape.keys) for seed in range(runs)
        ]
        verdicts = ", ".join(
            f"{n} {name}" for name, n in Counter(r.verdict for r in results).items()
        )
        statistics = Statistics([result.fits["emcee"] for result in results[:5]])
        for sampler in SAMPLERS:
            fits = [result.fits[sampler] for result in results]
            measured = [statistics.measure(fit) for fit in fits]
            scatter = np.var([each.values for each in measured], axis=0, ddof=1).mean()
            ratio = np.sqrt(scatter / np.mean([each.errors**2 for each in measured]))
            evidence = ["", ""]
            if sampler != "emcee":
                values, errors = np.array(
                    [(fit.log_evidence, fit.log_evidence_error) for fit in fits]
                ).T
                spread = values.std(ddof=1)
                offset = f"{values.mean() - shape.log_evidence:+.2f} ± {spread / runs**0.5:.2f}"
                evidence = [f"{spread / errors.mean():.2f}", offset]
            print(
                "|",
                " | ".join([str(ndim), sampler, f"{ratio:.2f}", *evidence, verdicts]),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
