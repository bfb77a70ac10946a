"""A client's own request, on back ends that need it in another form."""

from contextlib import aclosing

import pytest

from agent.errors import BadRequest, GarbledReply
from agent.model import LanguageModel
from agent.relay import ToolCall, Verbatim, relay
from tests.support.scripted_model import Reply

ASK = [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "Oslo?"}]
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]


async def relayed(model, request):
    return [event async for event in relay(model, request)][-1]


@pytest.fixture
async def model(scripted):
    async with aclosing(LanguageModel("openai:scripted", base_url=scripted.url)) as model:
        yield model


async def test_another_providers_package_is_given_the_tools(scripted, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", scripted.url)
    monkeypatch.setenv("OPENAI_API_VERSION", "1")
    scripted.keep_alive = False
    model = LanguageModel("azure_openai:scripted", api_key="unused")
    scripted.responder = lambda _: Reply(tool_calls=[("weather", '{"city": "Oslo"}')])
    for stream in (False, True):
        request = Verbatim(ASK, {"tools": TOOLS, "tool_choice": "required"}, stream=stream)
        done = await relayed(model, request)
        assert done.tool_calls == (ToolCall(0, "call_0", "weather", '{"city": "Oslo"}'),)
        sent = scripted.requests[-1].body
        assert (sent["tools"], sent["tool_choice"]) == (TOOLS, "required")
    with pytest.raises(BadRequest, match="response_format"):
        await relayed(model, Verbatim(ASK, {"response_format": {"type": "json_object"}}))


async def test_a_refused_way_of_asking_is_swapped_and_the_request_kept(scripted, model):
    scripted.reject("max_tokens")
    scripted.reject("stream", when=bool)
    scripted.say("Sleet.")
    done = await relayed(model, Verbatim(ASK, {"tools": TOOLS}, max_tokens=9, stream=True))
    body = scripted.requests[-1].body
    assert (done.reply, body["max_completion_tokens"], body["tools"]) == ("Sleet.", 9, TOOLS)
    assert [message["role"] for message in body["messages"]] == ["system", "user"]


@pytest.mark.parametrize(
    "parameters",
    [{"tools": TOOLS, "tool_choice": "required"}, {"response_format": {"type": "json_object"}}],
)
async def test_a_grammar_that_did_not_hold_is_an_error(scripted, parameters):
    scripted.say("Plain words.")
    async with aclosing(LanguageModel("openai:e", base_url=scripted.url, embedded=True)) as model:
        with pytest.raises(BadRequest, match="JSON Schema"):
            await relayed(model, Verbatim(ASK, parameters))


async def test_nothing_at_all_is_an_error(scripted, model):
    scripted.say("")
    with pytest.raises(GarbledReply):
        await relayed(model, Verbatim(ASK))
