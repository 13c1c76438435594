"""Copies results from the store to their readable paths, and withdraws those they replace."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from fitjury.store.entry import Entry
from fitjury.store.files import file_digest, json_bytes, read_record, write_json, write_whole
from fitjury.store.job import Job
from fitjury.store.ledger import Ledger


def job(job: Job) -> None:
    results, study = job.entry.folder.parents[1], job.order["study"]
    for removed in (Ledger(results, name) for name in job.order["removed"]):
        removed.withdraw(removed.read()["files"])
        removed.path.unlink(missing_ok=True)

    sources: dict[str, Path | bytes] = {
        name: path for name, path in job.input_files().items() if name[0] != "_"
    }
    digests = {
        name: digest
        for entry in job.needs.values()
        for name, digest in entry.receipt["files"].items()
        if name in sources
    }
    if study:
        description = sources["study.json"] = json_bytes(job.settings["description"])
        digests["study.json"] = hashlib.sha256(description).hexdigest()
        write_whole(results / "logs" / f"{study}.timings.csv", "".join(_timings(job)).encode())
    ledger = Ledger(results, study)
    record = {"study": study, "source": job.order["source"], "files": digests}
    ledger.withdraw(
        {
            name: digest
            for name, digest in ledger.read()["files"].items()
            if digests.get(name) != digest
        }
    )
    write_json(
        ledger.path, {**record, "entry": ""}
    )  # so that a copy cut short is still accounted for
    for name in sorted(sources, key=lambda name: name == "summary.json"):
        if file_digest(ledger.folder / name) != digests[name]:
            source = sources[name]
            write_whole(
                ledger.folder / name, source if isinstance(source, bytes) else source.read_bytes()
            )
    write_json(ledger.path, {**record, "entry": job.entry.name})


def _timings(job: Job) -> Iterator[str]:
    yield "step,seconds,log\n"
    entries: dict[str, Entry] = {entry.name: entry for entry in job.needs.values()}
    for entry in job.needs.values():
        entries |= {
            name: entry.sibling(name) for name in read_record(entry.order).get("needs", {}).values()
        }
    for entry in entries.values():
        step = read_record(entry.order).get("title", "").replace('"', '""')
        yield f'"{step}",{entry.elapsed():.2f},{entry.log.name}\n'
