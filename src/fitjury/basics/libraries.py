"""The registry of methods. Each one's options are listed in the config's schema."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    module: str  # under fitjury.samplers; it has `sample(target, rng, options, goal) -> Fit`
    package: str  # whose version the result depends on
    votes: bool = True
    nested: bool = False


LIBRARIES = {
    "leastsq": Library("leastsq.gaussian", "scipy", votes=False),
    "emcee": Library("emcee.growth", "emcee"),
    "nestle": Library("nested.with_nestle", "nestle", nested=True),
    "dynesty": Library("nested.with_dynesty", "dynesty", nested=True),
}
