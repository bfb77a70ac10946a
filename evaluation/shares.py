"""The 95% interval of a share of independent cases."""

from scipy.stats import binomtest


def wilson(hits: int, total: int) -> tuple[float, float]:
    """Unlike a bootstrap, it stays honest at none and at all."""
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return low, high
