"""Records the files that a model reads, and makes Python compile its modules from those files."""

import json
import os
import sys
import sysconfig
from importlib import machinery
from pathlib import Path
from types import CodeType
from typing import Any

from fitjury.basics.bundle import BUNDLE, PACKAGE
from fitjury.store.entry import Entry, is_unchanged
from fitjury.store.files import file_digest

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/share/zoneinfo")


class _SourceOnly(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode would survive an edit that keeps the file's size and time stamp.
        return self.source_to_code(self.get_data(self.path), self.path)


class Watcher:
    """Lasts as long as the process, since an audit hook cannot be removed. Workers inherit it."""

    def __init__(self, entry: Entry, project: Path, listed: list[Path]) -> None:
        self._project = project
        ours = (PACKAGE, BUNDLE / "workflow", entry.folder.parent)
        self._ignored = tuple(
            f"{folder}/" for folder in (sysconfig.get_path("stdlib"), *ours, *_SYSTEM)
        )
        self._seen = {(str(path), False) for path in listed}
        self._log = entry.reads
        # A checkpoint is good only while the files that went into it are as they were.
        if not (self._log.exists() and self._is_intact()):
            entry.journal.unlink(missing_ok=True)
            self._log.write_bytes(b"")
        self._file = self._log.open("ab", buffering=0)
        self._trouble: OSError | None = None
        sys.addaudithook(self._notice)
        sys.path_hooks.insert(0, self._finder)
        for folder in [
            folder for folder in sys.path_importer_cache if self._is_users(f"{folder}/")
        ]:
            del sys.path_importer_cache[folder]

    def reads(self) -> list[dict[str, Any]]:
        """Each file read, but for those that the model wrote itself, such as its own scratch
        files."""
        if self._trouble:
            raise self._trouble
        return self._logged()

    def _logged(self) -> list[dict[str, Any]]:
        records = [json.loads(line) for line in dict.fromkeys(self._log.read_bytes().splitlines())]
        written = {record["path"] for record in records if "digest" not in record}
        return [record for record in records if record["path"] not in written]

    def _is_intact(self) -> bool:
        try:
            return all(is_unchanged(read, self._project) for read in self._logged())
        except ValueError:
            return False

    def _is_users(self, path: str) -> bool:
        return not path.startswith(self._ignored) and "-packages/" not in path

    def _finder(self, folder: str) -> machinery.FileFinder:
        if not (self._is_users(f"{Path(folder).absolute()}/") and Path(folder).is_dir()):
            raise ImportError
        return machinery.FileFinder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (_SourceOnly, machinery.SOURCE_SUFFIXES),
        )

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            self._record(arguments[0], writing=bool(arguments[2] & _WRITING))
        elif event == "ctypes.dlopen" and arguments[0] and "/" in os.fsdecode(arguments[0]):
            self._record(arguments[0], writing=False)
        elif event == "import" and arguments[1]:  # a compiled extension
            self._record(arguments[1], writing=False)

    def _record(self, given: Any, *, writing: bool) -> None:
        name = os.path.normpath(Path(os.fsdecode(given)).absolute())
        if (name, writing) in self._seen or not self._is_users(name) or "__pycache__" in name:
            return
        self._seen.add((name, writing))  # first, since taking the digest opens the file again
        path = Path(name)
        if path.exists() and not path.is_file():
            return
        record: dict[str, Any] = {
            "path": os.path.relpath(path, self._project),
            "absolute": None if path.is_relative_to(self._project) else name,
        }
        if not writing:
            record["digest"] = file_digest(path)
        try:
            self._file.write(json.dumps(record).encode() + b"\n")
        except OSError as error:
            self._trouble = error  # raised here, it would be blamed on the model
