"""Fits a model with leastsq, emcee, nestle and dynesty, and says whether they agree."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fitjury.basics.bundle import SNAKEFILE
    from fitjury.basics.errors import InputError
    from fitjury.core.fit import Fit
    from fitjury.pipeline.comparing import compare
    from fitjury.pipeline.fitting import fit
    from fitjury.pipeline.gate import assert_agreement
    from fitjury.pipeline.result import Result, load

__version__ = "0.1.0"
__all__ = ["SNAKEFILE", "Fit", "InputError", "Result", "assert_agreement", "compare", "fit", "load"]

_HOMES = {
    "SNAKEFILE": "basics.bundle",
    "Fit": "core.fit",
    "InputError": "basics.errors",
    "Result": "pipeline.result",
    "assert_agreement": "pipeline.gate",
    "compare": "pipeline.comparing",
    "fit": "pipeline.fitting",
    "load": "pipeline.result",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line and the Snakefile start without NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'fitjury' has no attribute {name!r}")
    return getattr(import_module(f"fitjury.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
