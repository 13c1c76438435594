"""Runs one method."""

import traceback
from collections.abc import Callable
from dataclasses import replace

from fitjury.basics.errors import InputError
from fitjury.basics.libraries import LIBRARIES
from fitjury.basics.seeds import stream
from fitjury.basics.study import Study
from fitjury.core.fit import Fit
from fitjury.core.probe import BatchesDiffer
from fitjury.core.problem import Problem
from fitjury.core.target import Evaluator, Target
from fitjury.formats.fit_file import write_fit
from fitjury.pipeline.journal import Journal
from fitjury.pipeline.steps.data import stored_problem
from fitjury.pipeline.workers import spread_over
from fitjury.samplers.goal import Goal
from fitjury.samplers.run import default_max_calls, run_method
from fitjury.store.job import Job

Wrapper = Callable[[Evaluator], Evaluator]


def goal_of(study: Study) -> Goal:
    return Goal(len(study.parameters), study.tolerance, study.n_eff)


def sample(
    study: Study, problem: Problem, name: str, cores: int = 1, wrap: Wrapper | None = None
) -> Fit:
    budget = study.max_calls or default_max_calls(problem)
    try:
        with spread_over(problem, cores) as evaluator:
            noise = stream(study.seed, name, "noise")
            target = Target(problem, noise, budget, wrap(evaluator) if wrap else evaluator)
            return run_method(study.methods[name], target, stream(study.seed, name), goal_of(study))
    except BatchesDiffer:
        return sample(study, replace(problem, batched=False), name, cores)
    except (InputError, OSError):
        raise
    except Exception as error:
        traceback.print_exc()
        return failed(study, name, f"{type(error).__name__}: {error}")


def failed(study: Study, name: str, cause: str) -> Fit:
    library = study.methods[name].library
    reason = f"it crashed ({cause}). The next run tries it again."
    return Fit.without_samples(
        [*study.parameters], library, "failed", reason, votes=LIBRARIES[library].votes
    )


def job(job: Job) -> None:
    name, label = job.settings["method"], job.settings["fit"]
    if job.crash:
        fit = failed(job.study, name, job.crash)
    else:
        journal = Journal(job)
        try:
            fit = sample(job.study, stored_problem(job), name, job.threads, journal.wrap)
        except KeyboardInterrupt:
            journal.flush()
            raise
    job.retry = fit.status == "failed"
    write_fit(replace(fit, votes=fit.votes and label == name), job.output(f"fits/{label}.npz"))
