"""Has ChainConsumer draw the contours of a density that was smoothed here."""

from statistics import NormalDist

import numpy as np
import pandas as pd
from chainconsumer import Chain, PlotConfig
from chainconsumer.plotting import plot_contour
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.transforms import Affine2D, Transform

from fitjury.paper.figures.density import Surface
from fitjury.paper.figures.palette import Pen

_CONFIG = PlotConfig(sigma2d=False)  # a "sigma" is then the mass within it in one dimension


def draw_contours(
    axes: Axes, surface: Surface, to_data: Transform, pen: Pen, *, filled: bool, weight: float
) -> None:
    """`to_data` maps the samples that the surface was made from to the axes' data."""
    # ChainConsumer's own smoothing inflates correlated contours, so it gets a finished grid.
    columns, rows = np.indices(surface.density.shape, dtype=float).reshape(2, -1)
    weights = surface.density.ravel() + 1e-12  # it refuses zero weights
    shares = np.maximum.accumulate(np.clip(surface.shares, 0.01, 0.9999))
    sigmas = [NormalDist().inv_cdf((1 + share) / 2) for share in shares]
    chain = Chain(
        samples=pd.DataFrame(
            np.column_stack([columns, rows, weights]), columns=["x", "y", "weight"]
        ),
        name="fit",
        grid=True,
        smooth=0,
        sigmas=[0.0] * filled + [sigmas[0], sigmas[1] + 1e-6],
        color=pen.colour,
        shade=filled,
    )
    drawn = len(axes.collections)
    plot_contour(axes, chain, "x", "y", _CONFIG)

    x, y = surface.x, surface.y
    from_grid = Affine2D().scale(x[1] - x[0], y[1] - y[0]).translate(x[0], y[0])
    unshear = Affine2D.from_values(1, surface.slope, 0, 1, 0, 0)
    *fills, lines = contours = axes.collections[drawn:]
    for artist in contours:
        artist.set_transform(from_grid + unshear + to_data + axes.transData)
    # ChainConsumer shifts colours; a sampler keeps its own in every figure.
    line = pen.line
    lines.set(edgecolor=pen.colour, linestyle=[pen.dashes], alpha=line.get("alpha"))
    lines.set(linewidth=weight * line["linewidth"], label=pen.name, zorder=3)
    for fill in fills:
        fill.set(alpha=None, zorder=1, facecolor=[to_rgba(pen.colour, a) for a in (0.38, 0.15)])
