"""The correction for likelihoods that are only estimates."""
