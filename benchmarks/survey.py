"""Runs many small studies from one config, then edits one data file. Times planning too."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fitjury import SNAKEFILE

FITJURY = [sys.executable, "-m", "fitjury"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores=2"]
WORKFLOW = [*SNAKEMAKE, "--snakefile", SNAKEFILE]
STUDY = """\
  star{n}:
    data: star{n}.csv
    model: a*x + b
    sigma: 0.3
    parameters: {{a: "uniform(0, 4)", b: "uniform(-3, 3)"}}
    samplers: [leastsq, emcee, nestle]
"""


def write_data(folder: Path, n: int, seed: int) -> None:
    rng = random.Random(seed)
    rows = "".join(f"{x},{rng.gauss(2 * x, 0.3):.3f}\n" for x in range(10))
    (folder / f"star{n}.csv").write_text(f"x,y\n{rows}")


def write_survey(folder: Path, studies: int) -> Path:
    folder.mkdir()
    for n in range(studies):
        write_data(folder, n, seed=n)
    config = "studies:\n" + "".join(STUDY.format(n=n) for n in range(studies))
    (folder / "config.yaml").write_text(config)
    return folder


def seconds(folder: Path, *command: object, repeats: int = 1, status: int = 0) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
        times.append(time.perf_counter() - began)
        if done.returncode != status:
            sys.exit(done.stderr)
    return min(times)


def stamps(folder: Path) -> dict[str, int]:
    summaries = folder.glob("results/*/summary.json")
    return {path.parent.name: path.stat().st_mtime_ns for path in summaries}


def survey(folder: Path, studies: int) -> bool:
    run = [*FITJURY, "run", "--no-figures"]
    print(f"{studies} studies, from cold: {seconds(write_survey(folder, studies), *run):.1f} s")
    print(f"  nothing to do: {seconds(folder, *run):.2f} s")
    before, jobs = stamps(folder), len([*folder.glob("results/logs/sample-*")])
    write_data(folder, 0, seed=studies)
    print(f"  one data file edited: {seconds(folder, *run):.2f} s")
    changed = [name for name, stamp in stamps(folder).items() if stamp != before[name]]
    jobs = len([*folder.glob("results/logs/sample-*")]) - jobs
    print(f"  {jobs} samplers ran again, for: {', '.join(changed)}")
    return len(before) == studies and changed == ["star0"] and jobs == 3


def overheads(folder: Path) -> None:
    one = write_survey(folder / "one", 1)
    (one / "empty.smk").touch()
    (one / "bad.yaml").write_text("studies: {s: {modle: a}}")
    seconds(one, *FITJURY, "run")
    commands = {
        "an empty Snakefile": [*SNAKEMAKE, "--snakefile", "empty.smk"],
        "snakemake, nothing to do": WORKFLOW,
        "fitjury run, nothing to do": [*FITJURY, "run"],
        "fitjury --help": [*FITJURY, "--help"],
    }
    for name, command in commands.items():
        print(f"{name}: {seconds(one, *command, repeats=5):.2f} s")
    print(f"a config error: {seconds(one, *FITJURY, 'run', 'bad.yaml', repeats=5, status=2):.2f} s")
    for studies in (100, 1000):
        many = write_survey(folder / str(studies), studies)
        print(f"snakemake -n, {studies} studies: {seconds(many, *WORKFLOW, '-n', '-q'):.1f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="0 skips the survey")
    studies = parser.parse_args().studies
    with tempfile.TemporaryDirectory() as name:
        overheads(Path(name))
        return int(studies > 0 and not survey(Path(name) / "survey", studies))


if __name__ == "__main__":
    sys.exit(main())
