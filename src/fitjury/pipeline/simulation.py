"""Synthetic data, from NumPy's legacy generator, whose stream never changes."""

from dataclasses import replace

import numpy as np

from fitjury.basics.arrays import Array
from fitjury.basics.errors import InputError, at_key
from fitjury.basics.priors import build_prior
from fitjury.basics.study import Study
from fitjury.core.likelihoods import CorrelatedErrors
from fitjury.formats.tables import read_table
from fitjury.pipeline.problems import build_problem, observed_formula


def simulate(study: Study) -> dict[str, Array]:
    recipe = study.simulate
    assert recipe is not None
    name, *rest = observed_formula(study).program
    if rest or not isinstance(name, str):
        raise InputError("with `simulate`, this must be a plain name for the new column.", ("y",))
    random = np.random.RandomState(recipe.seed)
    columns = {}
    for predictor, spec in recipe.predictors.items():
        with at_key("simulate", predictor):
            columns[predictor] = build_prior(spec).from_unit(random.uniform(size=recipe.points))
    fixed = {key: recipe.truth.get(key, value) for key, value in study.fixed.items()}
    exact = replace(study.noiseless() or study, fixed=fixed)
    problem = build_problem(exact, read_table({**columns, name: np.ones(recipe.points)}))
    truth = np.array([[recipe.truth[parameter] for parameter in problem.names]])
    curve, scatter = problem.predict(truth), problem.scatter
    assert scatter is not None
    with np.errstate(all="ignore"):
        scale = scatter.scale(curve, problem.values(truth))
    if not (np.isfinite(curve).all() and (scale >= 0).all()):
        raise InputError(
            "the model or its errors are undefined at these values.", ("simulate", "truth")
        )
    if study.poisson:
        observed = random.poisson(curve) * 1.0
    elif isinstance(scatter, CorrelatedErrors):
        observed = curve + scatter.cholesky @ random.normal(size=recipe.points)
    else:
        observed = curve + scale * random.normal(size=recipe.points)
    return {**columns, name: observed[0]}
