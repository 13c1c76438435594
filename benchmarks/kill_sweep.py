"""Kills runs at random moments, and checks that a rerun ends in the bytes of an unbroken one."""

import argparse
import filecmp
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

FITJURY = [sys.executable, "-m", "fitjury"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def reproducible_files(results: Path) -> list[str]:
    names = (path.relative_to(results) for path in results.rglob("*") if path.is_file())
    return sorted(str(name) for name in names if name.parts[0] not in ("store", "logs"))


def is_identical(first: Path, second: Path) -> bool:
    names = reproducible_files(first)
    same = filecmp.cmpfiles(first, second, names, shallow=False)[0]
    return same == reproducible_files(second) == names


def processes_in(session: int) -> int:
    count = 0
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            count += os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE
    return count


def kill_after(command: list, seconds: float, *, group: bool) -> tuple[bool, int]:
    """Returns whether the run was still going, and how many processes outlived it by a second."""
    run = subprocess.Popen(command, start_new_session=True, **QUIET)
    with suppress(subprocess.TimeoutExpired):
        run.wait(seconds)
        return False, 0
    (os.killpg if group else os.kill)(run.pid, signal.SIGKILL)
    run.wait()
    time.sleep(1)
    return True, processes_in(run.pid)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    wanted = parser.parse_args().kills
    rng, kills, faults = random.Random(0), 0, 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([*FITJURY, "init", folder], check=True, **QUIET)
        run = [*FITJURY, "run", folder / "config.yaml", "--out"]
        began = time.perf_counter()
        subprocess.run([*run, folder / "unbroken"], check=True, **QUIET)
        duration = time.perf_counter() - began
        while kills < wanted:
            out = Path(tempfile.mkdtemp(dir=folder))
            moment, group = rng.uniform(0, duration), kills % 2 == 1
            killed, orphans = kill_after([*run, out], moment, group=group)
            if not killed:
                continue
            status = subprocess.run([*run, out], **QUIET).returncode
            same = is_identical(folder / "unbroken", out)
            kills, faults = kills + 1, faults + bool(status or orphans or not same)
            victim, outcome = "group" if group else "command", "same" if same else "DIFFERENT"
            print(f"{victim} at {moment:.2f} s: {orphans} orphans, status {status}, {outcome}")
    print(f"{kills - faults} of {kills} kills ended in the bytes of an unbroken run.")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
