"""The Gaussian approximation: an optimum and the curvature there."""
