# Simulated X-ray counts: an iron line on a power law, with a few counts in each channel.
studies:
  spectrum:
    simulate:
      truth: {norm: 6, index: 1.7, peak: 9, centre: 6.4, width: 0.2}
      energy: uniform(3, 10)
      points: 150
    y: counts
    model: norm*(energy/5)^(-index) + peak*exp(-((energy - centre)/width)^2/2)
    likelihood: poisson
    parameters:
      norm: loguniform(0.1, 100)
      index: {prior: "uniform(0, 4)", label: $\Gamma$}
      peak: uniform(0, 50)
      centre: {prior: "uniform(5, 8)", label: $E_0$, unit: keV}
      width: {prior: "loguniform(0.05, 1)", label: $\sigma$, unit: keV}
    derived:
      equivalent_width:
        formula: peak*width*sqrt(2*pi)/(norm*(centre/5)^(-index))
        label: EW
        unit: keV
    axes:
      x: {label: Energy, unit: keV}
