"""From settings to a working agent."""

import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from platformdirs import user_cache_path

from agent import Agent
from agent.errors import AgentError
from agent.explanation import Tone
from agent.model import LanguageModel, only_model
from persona.characters import Character, CharacterError, load_characters
from reading.recent import RecentReader
from tactful.embedded.model import embedded_model
from tactful.errors import TactfulError
from tactful.settings import DEFAULT_MODEL, Settings
from tactful.storage import Storage, running_storage

if TYPE_CHECKING:
    from fastapi import FastAPI

_EMBEDDED_CONTEXT_TOKENS = 16384
# Set for some other program, these would reroute calls or make LangChain fail.
_FOREIGN_VARIABLES = ("LANGCHAIN_", "LANGSMITH_")


@dataclass(frozen=True)
class ModelAddress:
    name: str
    base_url: str | None = field(repr=False)
    api_key: str | None = field(repr=False)
    context_tokens: int | None
    embedded: bool = False


@dataclass(frozen=True)
class Services:
    """All that a process needs to build an agent. It can be handed to a worker."""

    model: ModelAddress
    model_timeout: float
    storage: Storage
    characters: Mapping[str, Character]
    rubric: str
    tone: Tone
    model_labels: bool = False
    settings: Settings = field(default_factory=Settings.model_construct, repr=False)
    """For what only the server uses: its keys, its limits and the web chat's options."""


@contextmanager
def running_services(settings: Settings) -> Iterator[Services]:
    """Start or join whatever is embedded. The model comes last, as it may be a long download."""
    drop_foreign_variables()
    rubric = settings.rubric()
    try:
        characters = load_characters(settings.characters_dir)
        if settings.web_character not in (None, *characters):
            raise TactfulError(f"TACTFUL_WEB_CHARACTER must be one of: {', '.join(characters)}.")
        with running_storage(settings) as storage, _running_model(settings) as model:
            yield Services(
                model,
                settings.model_timeout,
                storage,
                characters,
                rubric,
                settings.tone,
                settings.reader == "model",
                settings,
            )
    except (AgentError, CharacterError) as error:
        raise TactfulError(str(error)) from error


class Wiring:
    """An agent. Inside `async with`, it also extracts the facts that are waiting."""

    def __init__(self, services: Services) -> None:
        address = services.model
        self.model = LanguageModel(
            address.name,
            base_url=address.base_url,
            api_key=address.api_key,
            context_tokens=address.context_tokens,
            embedded=address.embedded,
            timeout=services.model_timeout,
        )
        reader = RecentReader()
        self.store = services.storage.open(reader)
        self.agent = Agent(
            reader,
            self.model,
            self.store,
            services.characters,
            rubric=services.rubric,
            tone=services.tone,
            model_labels=services.model_labels,
        )

    async def __aenter__(self) -> Self:
        self.agent.learner.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.agent.learner.aclose()
        await self.model.aclose()
        await self.store.aclose()


def worker_app(services: Services) -> "FastAPI":
    """The app of one server process."""
    # The terminal chat should not wait for FastAPI to load.
    from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

    from server.admission import Limits
    from server.app import create_app
    from server.web import WebOptions

    wiring, settings = Wiring(services), services.settings
    code = settings.web_access_code
    web = WebOptions(
        access_code=code.get_secret_value() if code else None,
        open=settings.web_open,
        character=settings.web_character,
        tone=settings.web_tone,
        exposed=bool(settings.api_keys),
    )
    limits = Limits(settings.user_rate, settings.anonymous_rate, settings.queue)

    @asynccontextmanager
    async def lifespan(_: "FastAPI") -> AsyncIterator[None]:
        async with wiring:
            yield

    app = create_app(wiring.agent, settings.access(), limits, web, lifespan=lifespan)
    if settings.trusted_proxies:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=settings.trusted_proxies)
    return app


def drop_foreign_variables() -> None:
    for name in [name for name in os.environ if name.startswith(_FOREIGN_VARIABLES)]:
        del os.environ[name]


@contextmanager
def _running_model(settings: Settings) -> Iterator[ModelAddress]:
    key = settings.model_api_key.get_secret_value() if settings.model_api_key else None
    name = settings.model or DEFAULT_MODEL
    if settings.base_url and not settings.model:
        name = f"openai:{only_model(settings.base_url, key)}"
    if not name.startswith("local:"):
        yield ModelAddress(name, settings.base_url, key, settings.context_tokens)
        return
    with embedded_model(
        name.removeprefix("local:"),
        cache_dir=user_cache_path("tactful"),
        context_tokens=settings.context_tokens or _EMBEDDED_CONTEXT_TOKENS,
    ) as served:
        yield ModelAddress(
            f"openai:{name}", served.base_url, served.api_key, served.context_tokens, embedded=True
        )
