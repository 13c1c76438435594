"""A validated study: what the user asked for, with no file read yet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fitjury.basics.formula import Formula
from fitjury.basics.prior_spec import PriorSpec


@dataclass(frozen=True)
class FunctionName:
    """`file.py:function`."""

    path: Path
    name: str


Code = Formula | FunctionName | Callable[..., Any]


@dataclass(frozen=True)
class Parameter:
    prior: PriorSpec
    start: float | None = None
    periodic: bool = False


@dataclass(frozen=True)
class Simulation:
    truth: Mapping[str, float]
    predictors: Mapping[str, PriorSpec]
    points: int
    seed: int


@dataclass(frozen=True)
class Method:
    """One entry of `samplers`."""

    library: str
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Noise:
    unbiased_in: str
    exact: Code | None = None
    realisations: int = 50


@dataclass(frozen=True)
class Tolerance:
    posterior: float = 0.15
    log_evidence: float | None = None  # None: it grows with the information


@dataclass(frozen=True)
class Label:
    """How a quantity is shown. Text between `$` signs is mathematics; the rest is plain text."""

    text: str
    unit: str = ""
    log: bool = False


@dataclass(frozen=True)
class FigureOptions:
    formats: tuple[str, ...] = ("pdf", "png")
    width: str | float | None = None  # "single", "double" or inches; None suits the figure
    style: str | None = None  # a Matplotlib style's name, or the path of a style file
    parameters: tuple[str, ...] | None = None  # None: all
    fits: tuple[str, ...] | None = None  # None: all but a noisy fit's variants


@dataclass(frozen=True)
class Presentation:
    """Everything about how a study looks. None of it affects a number."""

    labels: Mapping[str, Label] = field(default_factory=dict)  # of parameters, derived ones too
    x: Label | None = None  # None: the column's name
    y: Label | None = None
    truth: Mapping[str, float] = field(default_factory=dict)
    true_log_evidence: float | None = None
    figures: FigureOptions = FigureOptions()

    def label(self, name: str) -> Label:
        return self.labels.get(name, Label(name))


@dataclass(frozen=True)
class Grid:
    span: tuple[float, float] | None = None  # None: the range of the data
    points: int = 200
    log: bool = False


@dataclass(frozen=True)
class Study:
    parameters: Mapping[str, Parameter]  # the free ones, in config order
    fixed: Mapping[str, float]
    methods: Mapping[str, Method]
    seed: int = 0
    data: Any = None  # a Path, or from Python a mapping of arrays or a data frame
    simulate: Simulation | None = None
    model: Code | None = None
    log_likelihood: Code | None = None
    y: Formula | None = None
    sigma: Any = None  # a Formula, or from Python an array
    covariance: Any = None  # a Path, or from Python an array
    poisson: bool = False
    derived: Mapping[str, Formula] = field(default_factory=dict)
    n_eff: int | None = None
    max_calls: int | None = None
    noisy: Noise | None = None
    vectorized: bool | None = None
    depends: tuple[Path, ...] = ()
    grid: Grid = Grid()
    tolerance: Tolerance = Tolerance()
    presentation: Presentation = Presentation()
