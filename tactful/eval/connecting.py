"""From a target's spec to something that can be talked to."""

import asyncio
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from agent.errors import ModelError
from agent.model import LanguageModel, only_model
from agent.prompts.character import voice
from evaluation.files import read_text
from evaluation.record import Description, public_url
from evaluation.targets import InProcess, Prompted, Target
from persona.characters import DEFAULT, Character
from tactful.errors import TactfulError
from tactful.eval.specs import Spec
from tactful.settings import Settings
from tactful.wiring import Services, Wiring, drop_foreign_variables, running_services

_LONGEST_SYSTEM_PROMPT = 100_000


@contextmanager
def throwaway_services(settings: Settings) -> Iterator[Services]:
    """The operator's model and characters, on a Redis of its own, whatever the settings say."""
    with tempfile.TemporaryDirectory(prefix="tactful-eval-") as folder:
        apart = settings.model_copy(update={"data_dir": Path(folder), "redis_url": None})
        with running_services(apart) as services:
            yield services


@dataclass(frozen=True)
class Connector:
    """Whatever it opens is closed with `stack`."""

    stack: AsyncExitStack
    settings: Settings
    characters: Mapping[str, Character]
    max_tokens: int
    services: Services | None
    wiring: Wiring | None
    """Both are None unless a target needs Tactful's own model."""

    async def connect(self, spec: Spec) -> Target:
        if spec.kind == "endpoint":
            return self._prompted(spec, await self._endpoint(spec), public_url(spec.source))
        assert self.services and self.wiring
        model = self.services.model
        address = "embedded" if model.embedded else model.base_url and public_url(model.base_url)
        if spec.kind == "model":
            return self._prompted(spec, self.wiring.model, address or "")
        settings: Description = {
            "address": address,
            "context_tokens": self.wiring.model.context_tokens,
            "reader": self.settings.reader,
            "rubric": self.services.rubric,
        }
        character = spec.character or DEFAULT
        return InProcess(self.wiring.agent, settings, character, spec.tone, self.max_tokens)

    def _prompted(self, spec: Spec, model: LanguageModel, address: str) -> Prompted:
        if spec.system:
            system = read_text(spec.system.expanduser(), _LONGEST_SYSTEM_PROMPT).strip()
        else:
            system = voice(self.characters[spec.character]) if spec.character else ""
        return Prompted(model, address, system, spec.temperature, self.max_tokens, spec.character)

    async def _endpoint(self, spec: Spec) -> LanguageModel:
        """It is sent no key but the one named for it."""
        drop_foreign_variables()
        key = None if spec.key is None else os.environ.get(spec.key, "").strip()
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise TactfulError(
                f"{spec.label}: key= takes the name of an environment variable that holds the "
                "key, and this one is not set to a key."
            )
        try:
            name = spec.model or await asyncio.to_thread(only_model, spec.source, key)
        except ModelError as error:
            raise TactfulError(
                f"{public_url(spec.source)} did not list exactly one model. "
                "Check that it is up, and add ,model=NAME to it."
            ) from error
        model = LanguageModel(
            f"openai:{name}", base_url=spec.source, api_key=key, timeout=self.settings.model_timeout
        )
        self.stack.push_async_callback(model.aclose)
        return model
