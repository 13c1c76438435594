"""One run at a time in a results folder. The system drops the lock of a process that dies."""

import sys
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout


@cache
def hold_lock(results: Path) -> FileLock:
    """Waits for the lock, and keeps it until this process ends."""
    (results / "store").mkdir(parents=True, exist_ok=True)
    lock = FileLock(results / "store" / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run in {results} to finish.", file=sys.stderr, flush=True)
        lock.acquire()
    return lock
