"""Runs Snakemake in this process, so that it cannot outlive the command."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from fitjury.basics.bundle import BUNDLE
from fitjury.basics.errors import InputError
from fitjury.basics.machine import available_cores
from fitjury.cli.progress import Progress
from fitjury.config.document import default_config, read_config
from fitjury.store import wiring
from fitjury.store.files import write_json
from fitjury.store.locking import hold_lock
from fitjury.store.plan import Plan


def make_plan(options: Namespace, *, figures: bool) -> Plan:
    config = read_config(options.config or default_config())
    results: Path = options.out.resolve()
    if results.exists() and not results.is_dir():
        raise InputError(f"{options.out} is a file. Name a folder with --out.")
    hold_lock(results)
    return Plan(config, results, figures=figures)


def execute(plan: Plan, options: Namespace) -> bool:
    """Runs what is pending. Returns whether Snakemake succeeded."""
    if not (plan.pending or options.snakemake):
        return True
    plan.write_orders()
    wiring.ready_plans[:] = [plan]
    store = plan.results / "store"
    write_json(store / "run.json", {"results": str(options.out) if options.snakemake else ".."})
    arguments = ["--snakefile", str(BUNDLE / "Snakefile"), "--configfile", str(store / "run.json")]
    arguments += ["--cores", str(options.cores or available_cores())]
    if options.snakemake:  # whose paths are relative to here, and whose output is wanted
        return _snakemake([*arguments, *options.snakemake])
    with _output_to(plan.results / "logs" / "snakemake.log") as terminal:
        progress = Progress(plan, terminal)
        signal.signal(signal.SIGTERM, lambda *_: None)  # until Snakemake sets its own handler
        progress.start()
        try:
            return _snakemake([*arguments, "--directory", str(store), "--drop-metadata"])
        finally:
            progress.stop()


def _snakemake(arguments: list[str]) -> bool:
    from snakemake.cli import main

    here = Path.cwd()
    try:
        main(arguments)
    except SystemExit as ended:
        return not ended.code
    finally:
        os.chdir(here)
    return True


@contextmanager
def _output_to(path: Path) -> Iterator[TextIO]:
    """Sends all output, the jobs' too, to a file. Yields the real standard error."""
    path.parent.mkdir(exist_ok=True)
    streams = {1: sys.stdout, 2: sys.stderr}
    saved = {number: os.dup(number) for number in streams}
    with path.open("w") as log, os.fdopen(os.dup(2), "w", errors="replace") as terminal:
        for number, stream in streams.items():
            stream.flush()
            os.dup2(log.fileno(), number)
        try:
            yield terminal
        finally:
            for number, stream in streams.items():
                with suppress(OSError):  # a full disk must not leave the terminal disconnected
                    stream.flush()
                os.dup2(saved[number], number)
                os.close(saved[number])
