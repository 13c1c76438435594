figures: {formats: [pdf], width: single}

studies:
  decay:
    simulate: {truth: {amplitude: 10, lifetime: 2.5}, t: "uniform(0, 8)", points: 25, seed: 1}
    model: amplitude*exp(-t/lifetime)
    sigma: 0.5
    parameters:
      amplitude: {prior: "uniform(0, 30)", label: $A$}
      lifetime: {prior: "loguniform(0.1, 20)", label: '$\tau$', unit: s}
    samplers: [leastsq, emcee, nestle]
    axes:
      x: {label: Time, unit: s}
      y: {label: Signal}
