"""Frees the cached results that nothing uses."""

import shutil
from pathlib import Path

from fitjury.store.entry import RECEIPT, Entry
from fitjury.store.files import read_record, remove_empty_folders
from fitjury.store.ledger import all_records
from fitjury.store.plan import Plan
from fitjury.store.shelf import stored_entries


def clean(plan: Plan) -> tuple[int, int]:
    """Keeps what the config needs, and what any config has published. Returns entries and bytes
    freed."""
    store = plan.results / "store"
    used = {task.entry.name for task in plan.tasks}
    waiting = [record["entry"] for record in all_records(plan.results) if record["entry"]]
    published: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in published:
            published.add(name)
            waiting += read_record(Entry(store / name).order).get("needs", {}).values()
    used |= published
    unused = [
        entry
        for _, entry in stored_entries(store)
        if entry.name not in used and entry.order.exists()
    ]
    return len(unused), sum(_remove(entry, plan.results) for entry in unused)


def _remove(entry: Entry, results: Path) -> int:
    written = [
        entry.out / name
        for name in (RECEIPT, ".snakemake_timestamp", *entry.receipt.get("files", ()))
    ]
    own = [
        entry.journal,
        entry.reads,
        entry.seconds,
        entry.costly,
        entry.error,
        entry.progress,
        entry.log,
        entry.order,
    ]
    shutil.rmtree(entry.draft, ignore_errors=True)
    freed = 0
    for path in (*written, *own):
        if path.is_file():
            freed += path.stat().st_size
            path.unlink()
        remove_empty_folders(path.parent, results)
    return freed
