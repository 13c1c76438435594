"""What a config needs, what the store already holds, and so what must run."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from fitjury.basics.bundle import PACKAGE
from fitjury.basics.errors import InputError, Key, located
from fitjury.config.document import Config
from fitjury.store.files import file_digest, write_json
from fitjury.store.ledger import Ledger, all_records
from fitjury.store.shelf import Shelf, Task, with_all_needs
from fitjury.store.tasks import StudyTasks, code_of


class Plan:
    def __init__(self, config: Config, results: Path, *, figures: bool = True) -> None:
        self.config, self.results, self._figures = config, results, figures
        self._shelf = Shelf(results / "store", config.folder)
        self._digests = self._listed_digests()
        self._source = os.path.relpath(config.path.resolve(), results)
        self._removed: list[str] = []
        self.studies = {
            name: StudyTasks(self._shelf, config, name, self._digests) for name in config.studies
        }
        self.publications = {
            name: self._publication(
                name, tasks.numbers, [*tasks.paper.values()], {"description": tasks.description}
            )
            for name, tasks in self.studies.items()
        }
        self.rankings = {
            name: self._ranking(name, members) for name, members in config.comparisons.items()
        }
        self.report = self._report()
        self.targets = [*self.publications.values(), *self._top_publication()]
        self.tasks = with_all_needs(self.targets)
        self.pending = [task for task in self.tasks if not task.current]

    def write_orders(self) -> None:
        """Tells each pending job what to do, so that no job reads the config, which may change."""
        lines: dict[str, list[tuple[Key, int]]] = defaultdict(list)
        for key, line in self.config.lines.items():
            lines[key[1] if key[0] == "studies" and key[1:] else ""].append((key, line))
        for task in self.pending:
            study = self.config.studies.get(task.study)
            files = [path for _, path in study.listed_files()] if study else []
            task.entry.error.unlink(missing_ok=True)
            task.entry.progress.unlink(missing_ok=True)
            order = {
                "step": task.step,
                "study": task.study,
                "title": task.title,
                "settings": task.settings,
                "needs": {role: need.entry.name for role, need in task.needs.items()},
                "project": str(self.config.folder),
                "config": str(self.config.path),
                "source": self._source,
                "removed": [] if task.study else self._removed,
                "lines": lines[task.study],
                "seed": self.config.seed,
                "keys": self.config.keys.get(task.study),
                "listed": {str(path): self._digests[path] for path in files},
            }
            write_json(task.entry.order, order)

    def _listed_digests(self) -> dict[Path, str | None]:
        digests: dict[Path, str | None] = {}
        for name, study in self.config.studies.items():
            for key, path in study.listed_files():
                if path not in digests:
                    digests[path] = file_digest(path)
                    real = path.resolve()
                    if (
                        real.parent.name in self.config.studies
                        and real.parent.parent == self.results
                    ):
                        message = (
                            f"{path} is where results are written, and could be overwritten. Move"
                            " it, or choose another results folder."
                        )
                        raise located(
                            InputError(message, ("studies", name, *key)),
                            self.config.path,
                            self.config.lines,
                        )
        return digests

    def _publication(
        self, study: str, always: list[Task], paper: list[Task], settings: dict[str, Any]
    ) -> Task:
        # Without figures, those that are still current stay, and the others are withdrawn.
        tasks = [*always, *(task for task in paper if self._figures or task.current)]
        needs = {task.entry.name: task for task in tasks}
        published = (
            "" if self._removed and not study else Ledger(self.results, study).intact_entry()
        )
        return self._shelf.task(
            "publish", study, (study, self._source), needs, settings, only=published
        )

    def _ranking(self, name: str, members: list[str]) -> Task:
        settings = {"name": name, "studies": members}
        data = {study: self.studies[study].data for study in members}
        same_data = self._shelf.task("match", "", code_of("match"), data, settings)
        needs = {
            "same data": same_data,
            **{f"verdict {study}": self.studies[study].verdict for study in members},
        }
        return self._shelf.task("rank", "", code_of("rank"), needs, settings)

    def _report(self) -> Task:
        needs = {f"ranking {name}": task for name, task in self.rankings.items()}
        for name, tasks in self.studies.items():
            needs |= {f"verdict {name}": tasks.verdict, f"figures {name}": tasks.paper["figures"]}
        settings = {
            "descriptions": [tasks.description for tasks in self.studies.values()],
            "rankings": [*self.rankings],
        }
        identity = code_of("report"), file_digest(PACKAGE / "paper/templates")
        return self._shelf.task("report", "", identity, needs, settings)

    def _top_publication(self) -> list[Task]:
        """Publishes the report, and withdraws the studies that this config no longer has."""
        records = [
            record for record in all_records(self.results) if record["source"] == self._source
        ]
        self._removed = [
            record["study"]
            for record in records
            if record["study"] and record["study"] not in self.studies
        ]
        task = self._publication("", [], [self.report, *self.rankings.values()], {})
        has_published = any(record["files"] and not record["study"] for record in records)
        return [task] if task.needs or self._removed or has_published else []
