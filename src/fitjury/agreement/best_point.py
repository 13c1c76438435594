"""Finds fits that never came near the best point that another method found.

Samplers can share a blind spot, such as a narrow mode, so their agreement alone would not show it.
"""

from collections.abc import Mapping

import numpy as np

from fitjury.core.fit import Fit

_MASS_THAT_MATTERS = 0.01


def best_log_likelihood(fit: Fit) -> float | None:
    if fit.log_likelihood is None or not len(fit.samples):
        found: float | None = fit.diagnostics.get("best_log_likelihood")
        return found
    return float(fit.log_likelihood.max())


def flag_missed_peaks(fits: Mapping[str, Fit]) -> dict[str, Fit]:
    """The fits, with each that missed a peak of real weight marked as unconverged."""
    witnesses = {name: fit for name, fit in fits.items() if fit.votes or fit.optimum is not None}
    checked = dict(fits)
    for name, fit in fits.items():
        best = best_log_likelihood(fit)
        if not fit.votes or fit.status != "ok" or best is None or fit.diagnostics.get("noisy"):
            continue
        for other_name, other in witnesses.items():
            # Posterior samples stay about ndim / 2 below the peak.
            reach = best + 3 + len(fit.names) / 2
            top = best_log_likelihood(other)
            if (
                top is not None
                and top > reach
                and _mass_above(other, fit, reach) > _MASS_THAT_MATTERS
            ):
                checked[name] = fit.unconverged(
                    f"its best log-likelihood is {top - best:.1f} below the one that {other_name} "
                    "found, so it has probably missed a narrow mode. Narrow the priors, or give it "
                    "more walkers or live points."
                )
    return checked


def _mass_above(finder: Fit, fit: Fit, level: float) -> float:
    """The posterior mass that the finder puts above this likelihood, next to the fit's whole."""
    share = 1.0
    if finder.log_likelihood is not None:
        share = float(finder.weights[finder.log_likelihood > level].sum())
    found, known = _rough_evidence(finder), _rough_evidence(fit)
    if found is None or known is None:
        return share
    return share * float(np.exp(min(found - known, 700)))


def _rough_evidence(fit: Fit) -> float | None:
    if fit.log_evidence is not None:
        return fit.log_evidence
    rough: float | None = fit.diagnostics.get("rough_log_evidence")
    return rough
