"""Turns with tools, images or a JSON format go straight to the model, and are kept nowhere."""

import json

import openai
import pytest
import redis
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from server.access import person
from server.bodies import MAX_BODY_BYTES
from tests.server.calling import ASK, complete, sdk, spoken, stored
from tests.support.scripted_model import Failure, Reply

CITY = {"type": "object", "properties": {"city": {"type": "string", "default": None}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY, "strict": False}}]
CALLS = [("weather", '{"city": "Oslo"}'), ("weather", '{"city": "Lima"}')]
JSON = {"type": "json_object"}


class Weather(BaseModel):
    city: str


def picture(url="data:image/png;base64,AAAA"):
    parts = [{"type": "text", "text": "What?"}, {"type": "image_url", "image_url": {"url": url}}]
    return [{"role": "user", "content": parts}]


def answered(client, messages=ASK, *, stream, **options):
    """The whole completion, put together by the SDK if it was streamed."""
    if not stream:
        return complete(client, messages, **options)
    options |= {"stream_options": {"include_usage": True}}
    whole = openai.lib.streaming.chat.ChatCompletionStreamState()
    for chunk in complete(client, messages, stream=True, **options):
        whole.handle_chunk(chunk)
    return whole.current_completion_snapshot


@pytest.mark.parametrize("stream", [False, True])
def test_tool_calls_and_their_results_arrive_intact(client, http, model, api_redis, user, stream):
    model.responder = lambda _: Reply(
        tool_calls=CALLS, finish_reason="tool_calls", prompt_tokens=77
    )
    options = {"tools": TOOLS, "tool_choice": "required", "temperature": 0.3, "max_tokens": 50}
    completion = answered(client, stream=stream, user=user, **options)
    [choice] = completion.choices
    calls = [(c.id, c.function.name, c.function.arguments) for c in choice.message.tool_calls]
    assert calls == [("call_0", *CALLS[0]), ("call_1", *CALLS[1])]
    assert (choice.finish_reason, completion.usage.prompt_tokens) == ("tool_calls", 77)
    [request] = spoken(model)
    assert request.body.items() >= (options | {"messages": ASK}).items()

    function = {"name": "weather", "arguments": '{"city":  "Oslo"'}
    call = {"id": "call_0", "type": "function", "function": function}
    messages = [
        *ASK,
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_0", "content": "Sleet"},
    ]
    model.responder = lambda _: "Take a coat."
    completion = answered(client, messages, stream=stream, user=user)
    assert completion.choices[0].message.content == "Take a coat."
    assert spoken(model)[-1].messages == messages
    assert "max_tokens" not in spoken(model)[-1].body
    assert stored(http, user) == []
    with redis.from_url(api_redis) as database:
        keys = database.scan_iter(f"{person('local', user).prefix}*")
        assert {key.rpartition(b":")[2] for key in keys} <= {b"rate"}


@pytest.mark.parametrize(
    ("messages", "options", "reason"),
    [
        (ASK, {"tools": TOOLS}, "tools"),
        (picture(), {}, "images"),
        (ASK, {"response_format": JSON}, "response_format"),
    ],
)
def test_it_is_marked_as_passed_through(client, model, messages, options, reason):
    model.responder = lambda _: "A cat."
    options |= {"extra_body": {"tactful": {"tone": "candid"}, "top_k": 4}}
    *_, last = complete(client, messages, stream=True, **options)
    for completion in (complete(client, messages, **options), last):
        mark = completion.model_extra["tactful"]
        assert (mark["passthrough"], mark["reason"], mark["candidates"]) == (True, reason, [])
        assert mark["ignored"] == ["tactful.tone", "top_k"]
    assert [request.messages for request in spoken(model)] == [messages] * 2


def test_langchain_binds_tools_and_asks_for_structure(http, model):
    chat = ChatOpenAI(model="tactful", base_url=str(http.base_url.join("/v1")), api_key="unused")
    model.responder = lambda _: Reply(tool_calls=[("Weather", '{"city": "Oslo"}')])
    assert chat.bind_tools([Weather]).invoke("Oslo?").tool_calls[0]["args"] == {"city": "Oslo"}
    model.responder = lambda _: {"city": "</think> Lima"}
    assert chat.with_structured_output(Weather).invoke("Lima?") == Weather(city="</think> Lima")
    assert spoken(model)[-1].schema["required"] == ["city"]


def test_reasoning_is_left_out_and_a_cut_reply_says_so(client, model):
    model.responder = lambda _: Reply('<think>Hm.</think>\n{"a": ', finish_reason="length")
    [choice] = complete(client, response_format=JSON).choices
    assert (choice.message.content, choice.finish_reason) == ('{"a": ', "length")


def test_a_refused_format_is_never_dropped(client, model):
    model.responder = lambda r: (
        Failure(400, "response_format") if "response_format" in r.body else ""
    )
    with pytest.raises(openai.BadRequestError) as raised:
        complete(client, response_format=JSON)
    assert (raised.value.code, raised.value.param) == ("unsupported_parameter", "response_format")
    assert len(spoken(model)) == 1


def test_one_clients_mistake_changes_nothing_for_the_next(client, model):
    model.responder = lambda r: (
        Failure(400, "temperature") if r.body.get("temperature") == 9 else {}
    )
    complete(client, response_format=JSON, temperature=9)
    complete(client, response_format=JSON, temperature=1)
    assert spoken(model)[-1].body["temperature"] == 1


def test_hanging_up_stops_the_model(client, model):
    model.responder = lambda _: Reply('{"a": [1, 2,', hang_after=100)
    with complete(client, response_format=JSON, stream=True) as chunks:
        assert any(chunk.choices[0].delta.content for chunk in chunks)
    assert spoken(model)[0].hung_up.wait(10)


def test_only_images_may_take_a_request_past_the_usual_size(client, model):
    model.responder = lambda _: "A cat."
    assert complete(client, picture("data:," + "A" * 2 * MAX_BODY_BYTES)).choices
    with pytest.raises(openai.APIStatusError, match="images apart"):
        complete(client, picture(), metadata={"padding": "A" * MAX_BODY_BYTES})


def test_the_embedded_model_is_told_of_tools_in_words_and_refuses_images(serve, model):
    lines = [json.dumps({"name": name, "arguments": json.loads(given)}) for name, given in CALLS]
    with serve(embedded=True) as http:
        client = sdk(http)
        model.responder = lambda _: "\n".join(lines)
        message = answered(client, stream=True, tools=TOOLS).choices[0].message
        assert [(c.function.name, c.function.arguments) for c in message.tool_calls] == CALLS
        assert len({call.id for call in message.tool_calls}) == 2
        assert not message.content
        assert '"weather"' in spoken(model)[0].prompt

        model.responder = lambda _: {"name": "Ada", "arguments": 3}
        [choice] = complete(client, tools=TOOLS, response_format=JSON).choices
        assert (json.loads(choice.message.content)["name"], choice.finish_reason) == ("Ada", "stop")

        with pytest.raises(openai.BadRequestError, match="reads only text"):
            complete(client, picture())
