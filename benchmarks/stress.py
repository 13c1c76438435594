"""Fits every shape at default settings and grades it: stress.py [SEED [WORD ...]]."""

import sys
import time
from collections.abc import Mapping
from typing import Any

from shapes import SHAPES, Shape

import fitjury


def grade(shape: Shape, summary: Mapping[str, Any]) -> str:
    """`confirmed`, `right` if only recommended, `open` if nothing is, or what is WRONG."""
    agree, best = summary["verdict"] == "agree", summary["recommended"]
    for name, fit in summary["fits"].items():
        if name == best or (agree and fit["votes"]):
            for fault in shape.faults(fit):
                return f"WRONG: in {name}, {fault}"
    return "confirmed" if agree else "right" if best else "open"


def main(seed: str = "0", *words: str) -> None:
    print("| Shape, parameters | Grade | Verdict | CPU s | Calls | First reason |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, shape in SHAPES.items():
        if words and not any(word in name for word in words):
            continue
        start = time.process_time()
        result = fitjury.fit(seed=int(seed), cores=1, **shape.keys)
        calls = ", ".join(f"{fit.n_calls:,}" for fit in result.fits.values() if fit.votes)
        seconds = f"{time.process_time() - start:.1f}"
        cells = (
            name,
            grade(shape, result.summary),
            result.verdict,
            seconds,
            calls,
            *result.reasons[:1],
        )
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
