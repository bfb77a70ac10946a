"""From settings to a working agent."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from agent import Agent
from agent.errors import AgentError
from agent.explanation import Tone
from agent.model import LanguageModel, only_model
from persona import Store, StoreError
from reading import Reader, ReadingError
from tactful.embedded.model import embedded_model
from tactful.embedded.redis import embedded_redis
from tactful.errors import TactfulError
from tactful.settings import DEFAULT_MODEL, Settings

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
    redis_url: str = field(repr=False)
    rubric: str
    tone: Tone
    model_labels: bool = False


@contextmanager
def running_services(settings: Settings) -> Iterator[Services]:
    """Start or join whatever is embedded. The model comes last, as it may be a long download."""
    for name in [name for name in os.environ if name.startswith(_FOREIGN_VARIABLES)]:
        del os.environ[name]
    rubric = settings.rubric()
    cache_dir = user_cache_path("tactful")
    try:
        with ExitStack() as stack:
            redis_url = settings.redis_url or stack.enter_context(
                embedded_redis(data_dir=settings.data_dir, cache_dir=cache_dir)
            )
            asyncio.run(_check_redis(redis_url))
            model = stack.enter_context(_running_model(settings))
            yield Services(
                model,
                settings.model_timeout,
                redis_url,
                rubric,
                settings.tone,
                settings.reader == "model",
            )
    except (AgentError, ReadingError, StoreError) as error:
        raise TactfulError(str(error)) from error


class Wiring:
    """An agent, and the connections to close after it."""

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
        self.store = Store(services.redis_url)
        self.agent = Agent(
            Reader(),
            self.model,
            self.store,
            rubric=services.rubric,
            model_labels=services.model_labels,
        )

    async def aclose(self) -> None:
        await self.model.aclose()
        await self.store.aclose()


def worker_app(services: Services) -> "FastAPI":
    """The app of one server process."""
    from server.app import create_app  # The terminal chat should not wait for FastAPI to load.

    wiring = Wiring(services)

    @asynccontextmanager
    async def lifespan(_: "FastAPI") -> AsyncIterator[None]:
        async with aclosing(wiring):
            yield

    threading.Thread(target=_stop_with_parent, daemon=True).start()
    return create_app(wiring.agent, tone=services.tone, lifespan=lifespan)


def _stop_with_parent() -> None:
    """A worker whose parent was killed would otherwise hold the port for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


async def _check_redis(url: str) -> None:
    try:
        async with aclosing(Store(url)) as store:
            await store.ping()
    except StoreError as error:
        raise TactfulError(f"{str(error).rstrip('.')}. Check TACTFUL_REDIS_URL.") from error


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
