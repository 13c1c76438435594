"""Errors, limits, seeds, formulas, priors and the description of a study."""
