"""Reads a reference problem without the product, for peers and for reference values."""

import inspect
import runpy
from pathlib import Path

import numpy as np
import yaml
from scipy import special

PRIORS = {
    "uniform": lambda low, high: lambda u: low + (high - low) * u,
    "normal": lambda mean, std: lambda u: mean + std * special.ndtri(u),
    "halfnormal": lambda std: lambda u: std * special.ndtri(0.5 + 0.5 * u),
    "halfcauchy": lambda scale: lambda u: scale * np.tan(0.5 * np.pi * u),
    "gamma": lambda shape, scale: lambda u: scale * special.gammaincinv(shape, u),
}


class Study:
    """`transform` and `log_likelihood` take one point, or a stack if the model broadcasts."""

    def __init__(self, folder):
        folder = Path(folder)
        (self.spec,) = yaml.safe_load((folder / "config.yaml").read_text())["studies"].values()
        self.names = list(self.spec["parameters"])
        self.priors = [
            eval(p.removeprefix("scipy.stats."), dict(PRIORS))
            for p in self.spec["parameters"].values()
        ]
        self.columns = {}
        if "data" in self.spec:
            table = np.genfromtxt(folder / "data.csv", delimiter=",", names=True)
            self.columns = {name: np.ascontiguousarray(table[name]) for name in table.dtype.names}
        self.scope = vars(np) | self.columns
        self.function = None
        if (folder / "model.py").exists():
            self.function = runpy.run_path(folder / "model.py")["log_likelihood"]
            self.arguments = list(inspect.signature(self.function).parameters)
        else:
            self.code = compile(
                self.spec.get("model") or self.spec["log_likelihood"], "formula", "eval"
            )
        if "model" in self.spec:
            self.y = eval(self.spec.get("y", "y"), self.scope)

    def transform(self, u):
        return np.stack([prior(u[..., i]) for i, prior in enumerate(self.priors)], axis=-1)

    def log_likelihood(self, theta):
        values = dict(zip(self.names, theta.T[..., None] if theta.ndim > 1 else theta, strict=True))
        if self.function:
            known = {"theta": theta} | self.columns | values
            result = self.function(*(known[name] for name in self.arguments))
        else:
            result = eval(self.code, self.scope, values)
        if "model" in self.spec:
            sigma = values.get(self.spec["sigma"], self.spec["sigma"])
            result = np.sum(
                -0.5 * ((self.y - result) / sigma) ** 2 - np.log(sigma * (2 * np.pi) ** 0.5),
                axis=-1,
            )
        if theta.ndim == 1:
            return result if result > -1e300 else -1e300
        return np.fmax(np.reshape(result, len(theta)), -1e300)
