"""Psychological metrics, after Giorgi et al. (2023), and persona consistency."""

from evaluation.metrics.scoring import METRICS, Metric, Scored, Scorer, Scores

__all__ = ["METRICS", "Metric", "Scored", "Scorer", "Scores"]
