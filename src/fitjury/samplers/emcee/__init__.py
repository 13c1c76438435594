"""emcee: a tempered start, then a chain that grows until it is long enough."""
