"""`fitjury run`."""

import sys
from argparse import Namespace
from dataclasses import dataclass

from fitjury.cli.workflow import execute, make_plan
from fitjury.paper.terminal import summary_text
from fitjury.store.files import read_json
from fitjury.store.plan import Plan


@dataclass(frozen=True)
class Outcome:
    finished: list[str]  # the studies whose results are current
    errors: dict[str, str]  # by study
    status: int


def main(options: Namespace) -> int:
    plan = make_plan(options, figures=not options.no_figures)
    outcome = run_and_show(plan, options)
    if outcome.finished:
        report = plan.report.entry.out.exists() and not options.no_figures
        print(
            f"Results are in {options.out}"
            + (f"; start with {options.out / 'report.html'}." if report else ".")
        )
    return outcome.status


def run_and_show(plan: Plan, options: Namespace) -> Outcome:
    succeeded = execute(plan, options)
    finished = [name for name, task in plan.publications.items() if task.entry.out.exists()]
    statuses = [0]
    for name in finished:
        summary = read_json(plan.results / name / "summary.json")
        seconds = {
            method: sum(
                task.entry.elapsed()
                for label, task in plan.studies[name].fits.items()
                if label.partition(".")[0] == method
            )
            for method in plan.config.studies[name].methods
        }
        print(summary_text(name, summary, seconds), end="\n\n")
        if not any(fit["parameters"] for fit in summary["fits"].values()):
            statuses.append(1)
    errors: dict[str, str] = {}
    for task in plan.pending:
        # Every sampler of a study meets the same fault, and one message is enough.
        if task.study not in errors and task.entry.error.exists():
            status, _, errors[task.study] = task.entry.error.read_text().partition("\n")
            statuses.append(int(status))
            print(f"fitjury: {errors[task.study]}", file=sys.stderr)
    stopped = not succeeded or (len(finished) < len(plan.studies) and not options.snakemake)
    if stopped and not errors:
        log = "" if options.snakemake else f" (see {options.out / 'logs/snakemake.log'})"
        print(
            f"fitjury: the run stopped early{log}. The same command carries on from here.",
            file=sys.stderr,
        )
        statuses.append(1)
    return Outcome(finished, errors, max(statuses))
