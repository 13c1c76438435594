"""Writes a study's tables."""

from fitjury.paper.tables.catalogue import write_tables
from fitjury.pipeline.result import from_files
from fitjury.store.job import Job


def job(job: Job) -> None:
    write_tables(from_files(job.settings["description"], job.input_files()), job.output("tables"))
