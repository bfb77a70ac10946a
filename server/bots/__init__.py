"""Slack and Discord. All that they share is here; each subpackage only speaks its platform."""
