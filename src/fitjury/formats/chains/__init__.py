"""Chains that other tools made, each read as a `Fit`."""

from fitjury.formats.chains.sources import read_chain

__all__ = ["read_chain"]
