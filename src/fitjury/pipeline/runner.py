"""Runs one job of the workflow: in a child process, so that even a hard crash is recorded."""

import gc
import os
import shutil
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from fitjury.basics.errors import InputError, located
from fitjury.store.entry import RECEIPT, Entry
from fitjury.store.files import file_digest, write_json, write_whole
from fitjury.store.job import Job
from fitjury.store.lifeline import exit_with_parent
from fitjury.store.watcher import Watcher

BAD_INPUT = 2
_RUN_THE_MODEL = ("data", "sample", "realise", "verdict", "bands")
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_FINISHED = 100  # added to the child's status, which a model's own exit() cannot then pass for


def run_job(out: Path, threads: int) -> int:
    """Fills this output folder, and returns the exit status."""
    # A sum split over threads rounds differently, and jobs already share out the cores.
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    job = Job(Entry(out.resolve().parent), threads)
    os.chdir(job.project)
    if not (child := os.fork()):
        status = 1
        try:
            exit_with_parent()
            status = _attempt(job)
        finally:
            os._exit(_FINISHED + status)
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the child hears it too, and saves its checkpoint
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status >= _FINISHED:
        return status - _FINISHED
    if -status == signal.SIGTERM:
        return 1
    job.crash = (
        f"its process was ended by {signal.Signals(-status).name}"
        if status < 0
        else f"its process exited with status {status}"
    )
    if job.order["step"] == "sample":
        return _attempt(job)
    return _complain(job, f"{job.order['title']} crashed: {job.crash}.", 1)


def _attempt(job: Job) -> int:
    terminal = os.dup(2)
    try:
        job.entry.log.parent.mkdir(parents=True, exist_ok=True)
        with job.entry.log.open("a") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        print(f"{job.order['study']}: {job.order['title']}", flush=True)
        _run(job)
        message, status = "", 0
    except InputError as error:
        key = ("studies", job.order["study"], *error.key) if job.order["study"] else error.key
        lines = {tuple(key): line for key, line in job.order["lines"]}
        message, status = (
            str(located(InputError(error.message, key), job.order["config"], lines)),
            BAD_INPUT,
        )
    except KeyboardInterrupt:
        message, status = "", 1
    except OSError as error:
        message, status = (
            (
                f"{job.order['title']} could not write or read a file: {error}. Run again once that"
                " is mended."
            ),
            1,
        )
    except Exception as error:
        traceback.print_exc()
        message, status = (
            f"{job.order['title']} failed: {type(error).__name__}: {error}. See {job.entry.log}.",
            1,
        )
    job.entry.progress.unlink(missing_ok=True)
    sys.stdout.flush()
    os.dup2(terminal, 2)
    return _complain(job, message, status) if message else status


def _complain(job: Job, message: str, status: int) -> int:
    print(message, file=sys.stderr, flush=True)
    write_whole(job.entry.error, f"{status}\n{message}".encode())
    return status


def _run(job: Job) -> None:
    entry, step, began = job.entry, job.order["step"], time.perf_counter()
    entry.progress.parent.mkdir(exist_ok=True)
    job.report("")
    shutil.rmtree(entry.draft, ignore_errors=True)
    entry.draft.mkdir()
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    work = import_module(f"fitjury.pipeline.steps.{step}").job
    watcher = Watcher(entry, job.project, [*job.listed_digests]) if step in _RUN_THE_MODEL else None
    work(job)
    written = sorted(path for path in entry.draft.rglob("*") if path.is_file())
    receipt = {
        "files": {path.relative_to(entry.draft).as_posix(): file_digest(path) for path in written},
        "needs": {role: need.digest for role, need in job.needs.items()},
        "reads": watcher.reads() if watcher else [],
        "retry": job.retry,
    }
    write_json(entry.draft / RECEIPT, receipt)
    write_json(entry.seconds, {"seconds": time.perf_counter() - began})
    shutil.rmtree(entry.out, ignore_errors=True)
    entry.draft.rename(entry.out)
    if not job.retry:
        entry.journal.unlink(missing_ok=True)
