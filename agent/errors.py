"""What can go wrong in a turn. Every message is fit to show to the user."""


class AgentError(Exception):
    """A turn could not be taken, and nothing of it was stored."""


class BadRequest(AgentError):
    """The request cannot be honoured as it stands."""

    def __init__(self, message: str, *, param: str | None = None) -> None:
        super().__init__(message)
        self.param = param


class UnknownCharacter(BadRequest):
    """No character has that name."""


class Unsupported(BadRequest):
    """The model cannot take something in a client's own request."""


class TooLong(BadRequest):
    """The work and instructions do not fit the model's context."""


class ModelError(AgentError):
    """The language model could not be reached, or refused the call."""


class ModelTimeout(ModelError):
    """The language model missed its deadline."""


class ModelBusy(ModelError):
    """The language model is rate-limited or overloaded."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class GarbledReply(ModelError):
    """The language model answered, but with nothing usable."""
