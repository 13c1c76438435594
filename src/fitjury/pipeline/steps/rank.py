"""Ranks models of the same data by their evidence."""

from fitjury.paper.ranking import rank, write_ranking
from fitjury.store.files import read_json
from fitjury.store.job import Job


def job(job: Job) -> None:
    summaries = {
        study: read_json(job.input(f"verdict {study}") / "summary.json")
        for study in job.settings["studies"]
    }
    write_ranking(job.settings["name"], rank(summaries), job.output("comparisons"))
