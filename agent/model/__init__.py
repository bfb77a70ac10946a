"""The one path to every language model, embedded or hosted."""

from agent.model.connection import only_model
from agent.model.language_model import LanguageModel, Stream
from agent.model.structured import Answer

__all__ = ["Answer", "LanguageModel", "Stream", "only_model"]
