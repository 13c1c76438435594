"""Writes co2.csv: monthly means of the weekly Mauna Loa CO2 record that statsmodels ships.

The data are by C. D. Keeling and T. P. Whorf, Scripps Institution of Oceanography (public domain).
"""

from pathlib import Path

from statsmodels.datasets import co2

monthly = co2.load_pandas().data.loc["1980":"1999"].resample("MS").mean().dropna()
monthly.insert(0, "year", monthly.index.year + (monthly.index.month - 0.5) / 12)
monthly.to_csv(Path(__file__).with_name("co2.csv"), index=False)
