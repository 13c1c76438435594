import numpy as np
import pytest
from scipy import stats

import fitjury


def gaussian_fit(**keys):
    return fitjury.fit(samplers=["leastsq"], **keys).fits["leastsq"]


@pytest.mark.parametrize("seed", range(8))
def test_linear_models_match_the_normal_equations_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    x, unit = rng.uniform(0, 1, 30), 10.0 ** rng.integers(-20, 20)
    design, sigma = np.vander(x, 3), unit * rng.uniform(0.01, 0.1, 30)
    y = unit * design @ [1, -2, 3] + sigma * rng.standard_normal(30)
    covariance = np.linalg.inv((design / sigma[:, None]).T @ (design / sigma[:, None]))
    best, errors = covariance @ design.T @ (y / sigma**2), np.sqrt(np.diag(covariance))
    prior = f"uniform({-50 * unit}, {70 * unit})" if seed % 2 else f"normal(0, {unit / 10})"
    fit = gaussian_fit(
        model="a*x^2 + b*x + c",
        data={"x": x, "y": y},
        sigma=sigma,
        parameters=dict.fromkeys("abc", prior),
    )
    assert (fit.optimum - best) / errors == pytest.approx(0, abs=1e-3)
    assert fit.covariance / covariance == pytest.approx(1, rel=1e-4)


def test_the_best_of_many_minima_is_found():
    x = np.linspace(0, 10, 60)
    fit = gaussian_fit(
        model="sin(w*x)",
        data={"x": x, "y": np.sin(7.3 * x)},
        sigma=0.1,
        parameters={"w": "uniform(0, 15)"},
    )
    assert fit.optimum == pytest.approx([7.3], abs=1e-5)


def test_an_optimum_beyond_a_bound_stops_there_and_so_do_the_draws():
    fit = gaussian_fit(
        model="m", data={"y": [-1.0, -1.0]}, sigma=1, parameters={"m": "uniform(0, 5)"}
    )
    assert fit.optimum == pytest.approx([0], abs=1e-6)
    assert fit.covariance == pytest.approx(0.5)
    assert fit.samples.min() > 0


def test_other_likelihoods_give_the_posterior_mode_and_curvature():
    fit = gaussian_fit(
        log_likelihood="-1e7 + 9*log(r) - r - 0.5*((t - 2459000.5 - 1e-3*r)/1e-4)^2 + 0*idle",
        parameters={
            "r": stats.gamma(3, scale=2),
            "t": "uniform(2459000, 2459001)",
            "idle": "normal(1, 2)",
        },
    )
    mode, width = 11 / 1.5, 11**0.5 / 1.5
    widths = np.array([width, np.hypot(1e-3 * width, 1e-4), 2])
    assert (fit.optimum - [mode, 2459000.5 + 1e-3 * mode, 1]) / widths == pytest.approx(0, abs=0.01)
    assert np.sqrt(np.diag(fit.covariance)) == pytest.approx(widths, rel=0.02)


def test_a_region_of_nan_is_not_taken_for_an_optimum():
    x = np.linspace(1, 2, 10)
    fit = gaussian_fit(
        model="sqrt(a)*x",
        data={"x": x, "y": 0.5 * x},
        sigma=0.01,
        parameters={"a": "uniform(-20, 1)"},
    )
    assert fit.optimum == pytest.approx([0.25], abs=1e-6)
