# Did CO2 at Mauna Loa rise at a steady rate from 1980 to 1999? Run write_data.py first.
studies:
  steady:
    data: co2.csv
    y: co2
    model: level + rate*(year - 1990) + swing*cos(2*pi*year - phase)
    sigma: scatter
    parameters: &shared
      level: {prior: "uniform(300, 400)", unit: ppm}
      rate: {prior: "uniform(0, 5)", unit: ppm/yr}
      swing: {prior: "uniform(0, 10)", unit: ppm}
      phase: {prior: "uniform(0, 2*pi)", periodic: true, unit: rad}
      scatter: {prior: "loguniform(0.1, 10)", unit: ppm}
    axes: &axes
      y: {label: CO$_2$, unit: ppm}
    bands: {points: 1000}
  accelerating:
    data: co2.csv
    y: co2
    model: level + rate*(year - 1990) + acceleration/2*(year - 1990)^2 + swing*cos(2*pi*year - phase)
    sigma: scatter
    parameters:
      <<: *shared
      acceleration: {prior: "normal(0, 0.05)", unit: ppm/yr$^2$}
    axes: *axes
    bands: {points: 1000}

comparisons:
  trend: [steady, accelerating]
