seed: 0

studies:
  # A curve whose posterior is not Gaussian, so that least squares gets it slightly wrong.
  sine:
    simulate: {truth: {a: 1, b: 1}, x: "uniform(0, 5)", points: 20, seed: 0}
    model: a*sin(x) + b*a
    sigma: 0.3
    parameters:
      a: {prior: "uniform(0, 2)", label: $a$}
      b: {prior: "uniform(0, 2)", label: $b$}
    bands: {x: [0, 5]}
    samplers:
      leastsq: {draws: 100000}
      emcee: {nwalkers: 100, nsteps: 1000, discard: 500}
      nestle: {npoints: 3000, method: multi}
      dynesty:

  # A likelihood that is only an estimate. Uncorrected, every sampler finds twice the variance.
  noisy:
    log_likelihood: noisy_gaussian.py:estimate
    vectorized: true
    noisy: {unbiased_in: log_likelihood, exact: noisy_gaussian.py:exact, realisations: 50}
    parameters:
      x1: {prior: "uniform(-10, 10)", label: $x_1$, truth: 0}
      x2: {prior: "uniform(-10, 10)", label: $x_2$, truth: 0}
      x3: {prior: "uniform(-10, 10)", label: $x_3$, truth: 0}
    true_log_evidence: -8.987197  # -3 ln 20
    samplers:
      emcee:
      nestle:
      dynesty:
        dynamic: true
        bound: single
        sample: unif
        maxiter: 20000
        use_stop: false
        update_interval: 50.0
