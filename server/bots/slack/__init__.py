"""Slack, through slack-bolt in Socket Mode."""

from importlib.resources import files

MANIFEST = files(__name__) / "manifest.json"
