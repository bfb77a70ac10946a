"""The evaluation harness: psychological metrics, scripted users and their reports."""
