"""What can go wrong in an evaluation."""


class EvaluationError(Exception):
    """A file, a target or a threshold cannot be used. The message is fit to show to the user."""
