"""Each fit's band."""

from collections.abc import Mapping

from fitjury.analysis.bands import predict_all
from fitjury.analysis.findings import Curves
from fitjury.basics.study import Study
from fitjury.core.fit import Fit
from fitjury.core.problem import Problem
from fitjury.formats.curves_file import write_curves
from fitjury.formats.fit_file import read_fit
from fitjury.pipeline.problems import observed_formula
from fitjury.pipeline.steps.data import stored_problem
from fitjury.pipeline.steps.verdict import fit_files
from fitjury.store.job import Job


def bands(study: Study, problem: Problem, fits: Mapping[str, Fit]) -> Curves:
    chosen = {name: fits[name] for name in study.methods}
    return predict_all(
        problem, chosen, study.grid, observed_formula(study).text, study.presentation.truth
    )


def job(job: Job) -> None:
    fits = {name: read_fit(path) for name, path in fit_files(job).items()}
    write_curves(bands(job.study, stored_problem(job), fits), job.output("bands"))
