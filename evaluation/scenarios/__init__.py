"""Scripted users: the built-in ones, and people's own files."""

from evaluation.scenarios.script import BUILT_IN, Scenario, load_scenarios

__all__ = ["BUILT_IN", "Scenario", "load_scenarios"]
