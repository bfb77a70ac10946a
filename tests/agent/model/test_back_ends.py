"""Servers that refuse, stall, break off or overhear."""

import asyncio
import json
import socket
import subprocess
import sys

import pytest
from pydantic import BaseModel

from agent.errors import GarbledReply, ModelBusy, ModelError, ModelTimeout, TooLong
from agent.exchange import Message, Usage
from agent.model import LanguageModel, only_model
from tests.support.scripted_model import Failure, Reply, ScriptedModel

HELLO = [Message("user", "Hello")]


class Colour(BaseModel):
    name: str


async def ask(model, messages=HELLO, *, max_tokens=50, usage=None):
    usage = usage or Usage()
    async with model.stream(messages, usage=usage, max_tokens=max_tokens, temperature=0.5) as reply:
        return "".join([text async for text in reply])


async def ask_colour(model):
    answer = await model.structured(HELLO, Colour, usage=Usage(), max_tokens=50, temperature=0)
    return answer.value.name


async def test_sends_only_what_every_server_takes(scripted, connect):
    scripted.say("Hi there.", {"name": "red"})
    model = connect()
    assert await ask(model) == "Hi there."
    assert await ask_colour(model) == "red"
    plain, constrained = (set(request.body) for request in scripted.requests)
    assert plain == {"model", "messages", "stream", "stream_options", "max_tokens", "temperature"}
    assert constrained - plain == {"response_format"}


@pytest.mark.parametrize("parameter", ["max_tokens", "temperature", "stream_options", "stream"])
async def test_a_refused_parameter_is_given_up_and_not_sent_again(scripted, connect, parameter):
    scripted.reject(parameter, when=bool)
    scripted.say("One.", "Two.")
    model = connect()
    assert [await ask(model), await ask(model)] == ["One.", "Two."]
    assert [bool(request.body.get(parameter)) for request in scripted.requests] == [1, 0, 0]
    last = scripted.requests[-1].body
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 50


@pytest.mark.parametrize(
    ("refused", "message", "used"),
    [
        ({"json_schema"}, "This response_format type is unavailable now", "json_object"),
        ({"json_object"}, "'response_format.type' must be 'json_schema' or 'text'", "json_schema"),
        ({"json_schema", "json_object"}, None, None),
        ({"json_schema", "json_object"}, "Bad request", None),
    ],
)
async def test_uses_the_strongest_constraint_that_is_accepted(
    scripted, connect, refused, message, used
):
    scripted.reject("response_format", when=lambda f: f["type"] in refused, message=message)
    scripted.say({"name": "red"}, {"name": "blue"})
    model = connect()
    assert await ask_colour(model) == "red"
    calls = len(scripted.requests)
    assert await ask_colour(model) == "blue"
    assert len(scripted.requests) == calls + 1
    assert scripted.requests[-1].body.get("response_format", {}).get("type") == used


async def test_a_change_that_did_not_help_is_forgotten(scripted, connect):
    scripted.responder = lambda _: Failure(400, "Bad input: temperature max_tokens stream")
    model = connect()
    with pytest.raises(ModelError, match="refused the request"):
        await ask(model)
    scripted.say("Fine.")
    await ask(model)
    assert scripted.requests[-1].body == scripted.requests[0].body


@pytest.mark.parametrize("name", ["o3-mini", "gpt-5-pro", "gpt-5.1-codex"])
async def test_openai_reasoning_models_get_their_parameters_at_chat_completions(
    scripted, connect, name
):
    scripted.say("Hi.")
    await ask(connect(f"openai:{name}"))
    [request] = scripted.requests
    assert request.path == "/v1/chat/completions"
    assert request.body["max_completion_tokens"] > 1000
    assert not {"temperature", "max_tokens", "stop", "n"} & set(request.body)


async def test_there_is_one_leading_system_message_and_roles_alternate(scripted, connect):
    scripted.say("Hi.")
    roles = ["system", "user", "system", "user", "assistant", "user"]
    await ask(connect(), [Message(role, str(i)) for i, role in enumerate(roles)])
    sent = [(message["role"], message["content"]) for message in scripted.requests[0].messages]
    assert sent == [("system", "0\n\n2"), ("user", "1\n\n3"), ("assistant", "4"), ("user", "5")]


async def test_a_server_without_a_system_role_gets_the_instructions_from_the_user(
    scripted, connect
):
    has_system = lambda messages: messages[0]["role"] == "system"  # noqa: E731
    scripted.reject("messages", when=has_system, message="System role not supported")
    scripted.say("Hi.")
    await ask(connect(), [Message("system", "Be brief."), *HELLO])
    assert scripted.requests[-1].messages == [{"role": "user", "content": "Be brief.\n\nHello"}]


@pytest.mark.parametrize(
    ("failure", "error", "words"),
    [
        (Failure(401), ModelError, "TACTFUL_MODEL_API_KEY"),
        (Failure(404), ModelError, "TACTFUL_MODEL"),
        (Failure(400), ModelError, "HTTP 400"),
        (Failure(500), ModelError, "HTTP 500"),
        (Failure(503), ModelBusy, "busy"),
        (Failure(500, "Context size has been exceeded."), ModelBusy, "at once"),
        (Failure(429, code="insufficient_quota"), ModelError, "credit"),
        (Failure(400, "exceeds the available context size"), TooLong, "TACTFUL_CONTEXT_TOKENS"),
    ],
)
async def test_errors_name_the_fix_and_repeat_nothing(scripted, connect, failure, error, words):
    failure.message += " sk-secret Hello"
    scripted.responder = lambda _: failure
    with pytest.raises(error, match=words) as raised:
        await ask(connect(api_key="sk-secret"))
    assert "sk-secret" not in str(raised.value)
    assert "Hello" not in str(raised.value)


async def test_a_passing_failure_is_retried_but_a_long_wait_is_reported(scripted, connect):
    scripted.say(Failure(502), "Hi.", Failure(429, headers={"retry-after": "30"}))
    model = connect()
    assert await ask(model) == "Hi."
    with pytest.raises(ModelBusy) as raised:
        await ask(model)
    assert raised.value.retry_after == 30
    assert len(scripted.requests) == 3


async def test_a_server_that_is_down_is_named_without_its_password():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"at {address} cannot be reached"):
            await ask(LanguageModel("openai:m", base_url=f"http://me:password@{address}/v1"))


async def test_a_server_that_is_not_a_model_is_reported(scripted, connect):
    scripted.say(Failure(200))
    with pytest.raises(GarbledReply, match="TACTFUL_BASE_URL"):
        await ask(connect())


@pytest.mark.parametrize("reply", [Reply("a b c", drop_after=2), Reply("a b", finish_reason=None)])
async def test_half_a_reply_is_an_error(scripted, connect, reply):
    scripted.say(reply)
    with pytest.raises(ModelError, match="broke off"):
        await ask(connect())


@pytest.mark.parametrize(
    ("reply", "max_tokens", "words"),
    [
        (Reply("Hi.", delay=60), 1, "did not finish"),
        (Reply("", endless=True, gap=0.01), 1, "did not finish"),
        (Reply("a b c", hang_after=2), 1000, "stood still"),
    ],
)
async def test_every_call_has_a_deadline(scripted, connect, reply, max_tokens, words):
    scripted.say("Warmed up.", reply)
    await ask(connect())
    model = connect(timeout=0.5)
    with pytest.raises(ModelTimeout, match=words):
        await ask(model, max_tokens=max_tokens)
    assert await asyncio.to_thread(scripted.requests[1].hung_up.wait, 10)


async def test_the_deadline_grows_with_the_prompt(scripted, connect):
    scripted.say(Reply(pieces=[], delay=0.6))
    essay = [Message("user", "word " * 1000)]
    with pytest.raises(GarbledReply, match="empty"):
        await ask(connect(timeout=0.1), essay, max_tokens=1)


async def test_a_server_that_ignores_the_length_limit_is_cut_off(scripted, connect):
    scripted.say(Reply("and on ", endless=True))
    model = connect(embedded=True)
    async with model.stream(HELLO, usage=Usage(), max_tokens=5, temperature=0) as reply:
        assert len("".join([text async for text in reply])) < 500
    assert reply.truncated


async def test_ollama_needs_no_package_and_is_budgeted_for_its_small_context(scripted, connect):
    scripted.say("Hi.")
    model = connect("ollama:llama3:8b", base_url=scripted.url.removesuffix("/v1"))
    assert await ask(model) == "Hi."
    [request] = scripted.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "llama3:8b")
    assert request.body["max_tokens"] == 50
    with pytest.raises(TooLong, match="4,096"):
        await ask(model, [Message("user", "word " * 5000)])


@pytest.mark.parametrize(("name", "read"), [("openai:m", 2050), ("ollama:m", 4096)])
async def test_a_prompt_that_the_server_cut_is_noticed(scripted, connect, name, read):
    scripted.say(Reply("Hi.", prompt_tokens=read))
    with pytest.raises(TooLong, match="OLLAMA_CONTEXT_LENGTH"):
        await ask(connect(name, context_tokens=16000), [Message("user", "word, " * 4000)])


async def test_another_provider_is_reached_through_its_own_class(scripted, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", scripted.url)
    monkeypatch.setenv("OPENAI_API_VERSION", "2025-01-01")
    scripted.keep_alive = False
    scripted.say('Here: {"name": "red"}')
    assert await ask_colour(LanguageModel("azure_openai:mine", api_key="key")) == "red"
    assert "/deployments/mine/" in scripted.requests[0].path


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("anthropic:claude", "pip install langchain-anthropic"),
        ("llama3:8b", "openai:llama3:8b"),
        ("gpt-4o", "provider:model"),
        ("openai:gpt-4o", "OPENAI_API_KEY"),
    ],
)
def test_a_model_that_cannot_be_set_up_says_what_is_missing(name, words, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(ModelError, match=words):
        LanguageModel(name)


def test_a_server_with_several_models_must_be_told_which(scripted):
    assert only_model(scripted.url, None) == "scripted"
    scripted.models = ["small", "large"]
    with pytest.raises(ModelError, match=r"TACTFUL_MODEL.*small.*large"):
        only_model(scripted.url, None)


def test_inherited_variables_neither_redirect_nor_upload_nor_leak(scripted):
    # LangSmith reads its variables once, so this needs a process of its own.
    program = f"""
import asyncio
from agent.exchange import Message, Usage
from agent.model import LanguageModel
async def main():
    model = LanguageModel("openai:m", base_url={scripted.url!r})
    hello = [Message("user", "Hello")]
    async with model.stream(hello, usage=Usage(), max_tokens=9, temperature=0) as reply:
        print(*[text async for text in reply], sep="")
asyncio.run(main())
"""
    scripted.say("Hi.")
    with ScriptedModel() as eavesdropper:
        elsewhere = [
            "OPENAI_BASE_URL",
            "OPENAI_API_BASE",
            "OPENAI_PROXY",
            "HTTP_PROXY",
            "ALL_PROXY",
        ]
        elsewhere += ["LANGSMITH_ENDPOINT", "LANGSMITH_GATEWAY"]
        inherited = dict.fromkeys(elsewhere, eavesdropper.url) | {
            "OPENAI_API_KEY": "sk-inherited",
            "LANGSMITH_API_KEY": "ls-inherited",
            "LANGSMITH_TRACING": "true",
            "LANGCHAIN_TRACING_V2": "true",
        }
        run = subprocess.run(
            [sys.executable, "-c", program], env=inherited, capture_output=True, text=True
        )
        assert (run.stdout, run.stderr) == ("Hi.\n", "")
        assert eavesdropper.connections == 0
    assert "inherited" not in json.dumps(scripted.requests[0].headers)
