# A simulated outbreak, fitted with a function that solves an ODE for one point at a time.
studies:
  epidemic:
    simulate: {truth: {beta: 1.6, gamma: 0.45}, day: "uniform(0, 14)", points: 25}
    y: ill
    model: sir.py:infected
    sigma: 15
    parameters:
      beta: {prior: "uniform(0.5, 3)", label: $\beta$, unit: 1/day}
      gamma: {prior: "uniform(0.1, 1)", label: $\gamma$, unit: 1/day}
      population: 800
    derived:
      R0: {formula: beta/gamma, label: $R_0$}
    bands: {x: [0, 20]}
