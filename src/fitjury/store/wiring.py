"""What the Snakemake rules ask of the plan. Importing this loads no NumPy."""

import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fitjury.basics.errors import InputError
from fitjury.config.document import default_config, read_config
from fitjury.store.entry import Entry
from fitjury.store.files import file_digest, read_record, text_digest, write_whole
from fitjury.store.locking import hold_lock
from fitjury.store.plan import Plan
from fitjury.store.shelf import Task

_MOST_THREADS = 16
# `fitjury run` has planned already, in the process that then runs Snakemake.
ready_plans: list[Plan] = []


class Wiring:
    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self.results = str(config.get("results", "results"))
        self._results = Path(self.results).resolve()
        # A job on a cluster reads the Snakefile again, and finds its orders in the store.
        self._plan = self._make_plan(config, workflow) if workflow.is_main_process else None

    def _make_plan(self, config: Mapping[str, Any], workflow: Any) -> Plan:
        if ready_plans:
            return ready_plans[0]
        try:
            if "fitjury_config" in config:
                path = Path(config["fitjury_config"])
            elif len(given := {Path(file).resolve(): file for file in workflow.configfiles}) > 1:
                raise InputError("fitjury reads one config file. Put all the studies in it.")
            else:
                path = Path(*given.values()) if given else default_config()
            plan = Plan(read_config(path, config.get("seed")), self._results)
        except InputError as error:
            print(f"fitjury: {error}", file=sys.stderr, flush=True)
            os._exit(2)  # Snakemake would bury the message in a traceback
        plan.write_orders()
        return plan

    def lock(self) -> None:
        hold_lock(self._results)

    def out(self, step: str) -> str:
        return f"{self.results}/store/{step}-{{key}}/out"

    def log(self, step: str) -> str:
        return f"{self.results}/logs/{step}-{{key}}.log"

    def targets(self) -> list[str]:
        return [self._out_of(task.entry.name) for task in self._plan.targets] if self._plan else []

    def needs(self, step: str, key: str) -> list[str]:
        return [self._out_of(name) for name in self._order(step, key).get("needs", {}).values()]

    def study(self, step: str, key: str) -> str:
        return str(self._order(step, key).get("study", ""))

    def title(self, step: str, key: str) -> str:
        order = self._order(step, key)
        return f"{order.get('study') or 'all studies'}: {order.get('title')}"

    def threads(self, step: str, key: str) -> int:
        """Many for a costly likelihood. Snakemake asks again once the data step has timed it."""
        data = self._order(step, key).get("needs", {}).get("data")
        return (
            _MOST_THREADS if data and Entry(self._results / "store" / data).costly.exists() else 1
        )

    def file_source(self, path: str) -> str:
        """Where the store keeps one file of the results."""
        task, name = self._maker(path)
        return f"{self._out_of(task.entry.name)}/{name}"

    def file_needs(self, path: str) -> tuple[str, str]:
        """The result that holds the file, and a marker that is newer than the file if it is
        stale."""
        task, name = self._maker(path)
        marker = self._results / "store" / "markers" / text_digest(path)[:20]
        stale = not task.current or file_digest(self._results / path) != task.entry.receipt[
            "files"
        ].get(name)
        if stale or not marker.exists():
            write_whole(marker, str(time.time_ns()).encode())
        if not stale:
            os.utime(marker, (0, 0))
        return self._out_of(task.entry.name), f"{self.results}/store/markers/{marker.name}"

    def _maker(self, path: str) -> tuple[Task, str]:
        assert self._plan is not None
        top, _, name = path.partition("/")
        if top == "report.html":
            return self._plan.report, path
        if top == "comparisons":
            return self._plan.rankings[Path(name).stem], path
        if top not in self._plan.studies:
            raise InputError(f"the config has no study `{top}`.")
        tasks = self._plan.studies[top]
        if name.startswith("fits/"):
            label = Path(name).stem
            return tasks.fits.get(label) or tasks.fits[label.partition(".")[0]], name
        return {"data.csv": tasks.data, "summary.json": tasks.verdict, **tasks.paper}[
            name.partition("/")[0]
        ], name

    def _out_of(self, entry: str) -> str:
        return f"{self.results}/store/{entry}/out"

    def _order(self, step: str, key: str) -> dict[str, Any]:
        return read_record(Entry(self._results / "store" / f"{step}-{key}").order)
