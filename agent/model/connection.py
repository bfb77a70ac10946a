"""A LangChain chat model, and the request that suits its back end."""

import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from agent.errors import ModelError
from agent.exchange import Message
from agent.model import tokens, verbatim
from agent.model.bursts import Completions
from agent.model.quirks import OLLAMA_PORT, Quirks
from agent.model.spelling import ONE_LINE
from agent.model.verbatim import Verbatim

_NO_KEY = "none"
_TOP_LOGPROBS = 20


@dataclass(frozen=True)
class Call:
    messages: Sequence[Message]
    max_tokens: int
    temperature: float
    schema: dict[str, Any] | None = None
    wants_odds: bool = False
    verbatim: Verbatim | None = None
    """If set, this is what is sent, and the other fields only size the call."""


class Connection:
    """OpenAI's protocol for `openai:` and `ollama:`; the provider's own package for the rest."""

    def __init__(self, name: str, base_url: str | None, api_key: str | None) -> None:
        self.provider, _, self.model = name.partition(":")
        if not self.model:
            raise ModelError(f"Name the model as provider:model, such as openai:{name or 'NAME'}.")
        self.base_url: str | None = None
        self._openai: ChatOpenAI | None = None
        if self.provider in ("openai", "ollama"):
            url = _ollama_url(base_url) if self.provider == "ollama" else base_url
            self._openai = _openai_model(self.model, url, api_key)
            self.base_url = str(self._openai.root_async_client.base_url)
        else:
            self._access = (self.provider, self.model, base_url, api_key)
            _provider_model(*self._access, max_tokens=1, temperature=None)

    async def send(self, call: Call, quirks: Quirks) -> AsyncGenerator[AIMessage]:
        streams = quirks.streams and (call.verbatim is None or call.verbatim.stream)
        messages: LanguageModelInput = _arrange(call.messages, quirks)
        options: dict[str, Any] = {}
        chat: Runnable[LanguageModelInput, AIMessage] | None = self._openai
        if chat is None:
            temperature = call.temperature if quirks.temperature else None
            chat = _provider_model(
                *self._access, max_tokens=call.max_tokens, temperature=temperature
            )
            if call.verbatim:
                messages, tools = verbatim.for_provider(call.verbatim, quirks)
                chat = chat.bind_tools(**tools) if tools else chat
                options["stop"] = call.verbatim.parameters.get("stop")
        else:
            body = _parameters(call, quirks)
            if call.verbatim:
                messages, body = verbatim.for_openai(call.verbatim, quirks)
            if streams and quirks.stream_usage:
                body["stream_options"] = {"include_usage": True}
            # LangChain renames `max_tokens` and reroutes `response_format`, but not in extra_body.
            options["extra_body"] = body
        if not streams:
            yield await chat.ainvoke(messages, **options)
            return
        async with aclosing(chat.astream(messages, **options)) as chunks:  # type: ignore[type-var]
            async for chunk in chunks:
                yield chunk

    async def aclose(self) -> None:
        if self._openai is not None:
            await self._openai.root_async_client.close()


def only_model(base_url: str, api_key: str | None) -> str:
    """The name of the model on a server that has just one."""
    try:
        with openai.OpenAI(
            base_url=base_url,
            api_key=api_key or _NO_KEY,
            timeout=10,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(trust_env=_may_use_proxy(base_url)),
        ) as client:
            names = [model.id for model in client.models.list()]
    except Exception as error:  # A server that is not a model API can fail the client in any way.
        raise ModelError(
            f"TACTFUL_BASE_URL did not list its models ({type(error).__name__}). "
            "Check it, or set TACTFUL_MODEL=openai:NAME."
        ) from error
    if len(names) != 1:
        raise ModelError(
            f"TACTFUL_BASE_URL has {len(names)} models. "
            f"Set TACTFUL_MODEL=openai:NAME, with a name such as these: {names[:8]}"
        )
    return names[0]


def _may_use_proxy(base_url: str | None) -> bool:
    return urlsplit(base_url or "").hostname not in ("127.0.0.1", "::1", "localhost")


def _ollama_url(base_url: str | None) -> str:
    url = (base_url or f"http://127.0.0.1:{OLLAMA_PORT}").rstrip("/")
    return url if urlsplit(url).path else f"{url}/v1"


def _openai_model(model: str, base_url: str | None, api_key: str | None) -> ChatOpenAI:
    access: dict[str, Any] = {}
    if api_key or base_url:
        # An inherited OPENAI_API_KEY is for OpenAI, and must not go to any other server.
        access["api_key"] = SecretStr(api_key or _NO_KEY)
    try:
        chat = ChatOpenAI(
            model=model,
            base_url=base_url,
            use_responses_api=False,
            require_finish_signal=True,
            stream_usage=False,
            stream_chunk_timeout=None,
            max_retries=0,
            openai_proxy=None,
            http_socket_options=(),
            http_client=openai.DefaultHttpxClient(trust_env=False),
            http_async_client=openai.DefaultAsyncHttpxClient(trust_env=_may_use_proxy(base_url)),
            **access,
        )
    except openai.OpenAIError as error:
        raise ModelError(
            "OpenAI needs a key: set TACTFUL_MODEL_API_KEY, or export OPENAI_API_KEY. "
            "For another server, set TACTFUL_BASE_URL."
        ) from error
    chat.async_client = Completions(chat.root_async_client)
    return chat


@lru_cache(maxsize=32)
def _provider_model(
    provider: str,
    model: str,
    base_url: str | None,
    api_key: str | None,
    *,
    max_tokens: int,
    temperature: float | None,
) -> BaseChatModel:
    """Providers agree on these names only in their constructors, so each setting has a model."""
    options = {"base_url": base_url, "api_key": api_key, "temperature": temperature}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    try:
        chat: BaseChatModel = init_chat_model(
            model, model_provider=provider, max_tokens=max_tokens, max_retries=0, **given
        )
    except ImportError as error:
        raise ModelError(f"{error}.") from error
    except Exception as error:
        if "Unsupported provider" in str(error):
            raise ModelError(
                f"LangChain has no provider {provider!r}. For an OpenAI-compatible server, set "
                f"TACTFUL_MODEL=openai:{provider}:{model} and TACTFUL_BASE_URL."
            ) from error
        raise ModelError(
            f"The provider {provider!r} could not be set up ({type(error).__name__}). "
            "Set TACTFUL_MODEL_API_KEY, or the variables that its LangChain package asks for."
        ) from error
    return chat


def _arrange(messages: Sequence[Message], quirks: Quirks) -> list[tuple[str, str]]:
    """One leading system message, then alternating roles: the form that every template takes."""
    ordered = sorted(messages, key=lambda message: message.role != "system")
    if not quirks.system_role:
        ordered = [replace(m, role="user") if m.role == "system" else m for m in ordered]
    arranged = []
    for role, run in groupby(ordered, key=lambda message: str(message.role)):
        text = "\n\n".join(message.content for message in run)
        arranged.append((role, tokens.defuse(text) if quirks.obeys_control_tokens else text))
    return arranged


def _parameters(call: Call, quirks: Quirks) -> dict[str, Any]:
    parameters: dict[str, Any] = {quirks.length_parameter: call.max_tokens}
    if quirks.temperature:
        parameters["temperature"] = call.temperature
    if quirks.reasoning_effort:
        parameters["reasoning_effort"] = quirks.reasoning_effort
    if quirks.logprobs and call.wants_odds:
        parameters |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
    match call.schema and quirks.constraint:
        case "grammar" if call.schema:
            # json_schema would let the model indent its JSON, at the price of a token a line.
            compact = json.dumps({**call.schema, "x-guidance": ONE_LINE})
            parameters["grammar"] = f"%llguidance {{}}\nstart: %json {compact}"
        case "json_schema":
            schema = {"name": "answer", "strict": True, "schema": call.schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        case "json_object":
            parameters["response_format"] = {"type": "json_object"}
    return parameters
