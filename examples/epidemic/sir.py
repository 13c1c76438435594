"""The SIR model of an outbreak in a closed population."""

import numpy as np
from scipy.integrate import odeint


def infected(day, beta, gamma, population):
    """How many are ill on each day, starting from one case on day 0."""

    def rates(state, _):
        susceptible, ill = state
        new_cases = beta * susceptible * ill / population
        return -new_cases, new_cases - gamma * ill

    days, rows = np.unique(day, return_inverse=True)
    return odeint(rates, [population - 1, 1], [0, *days], rtol=1e-6, atol=1e-6)[1:, 1][rows]
