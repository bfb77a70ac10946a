"""What the client assumes of llama.cpp, checked on llama.cpp."""

import json
from contextlib import aclosing
from typing import Literal

import pytest
from platformdirs import user_cache_path
from pydantic import BaseModel, Field

from agent.exchange import Message, Usage
from agent.model import LanguageModel
from agent.relay import Verbatim, relay
from tactful.embedded.model import embedded_model
from tests.support.program import SMALL_MODEL


class Review(BaseModel):
    verdict: Literal["good", "bad"]
    reason: str = Field(max_length=30)


@pytest.fixture(scope="module")
def endpoint():
    with embedded_model(SMALL_MODEL, cache_dir=user_cache_path("tactful")) as served:
        yield served


@pytest.fixture
async def model(endpoint):
    access = {"base_url": endpoint.base_url, "api_key": endpoint.api_key}
    async with aclosing(LanguageModel("openai:embedded", embedded=True, **access)) as model:
        yield model


async def ask(model, message, usage, **options):
    messages = [Message("user", message)]
    async with model.stream(messages, usage=usage, temperature=0, **options) as reply:
        return "".join([text async for text in reply])


async def test_json_is_one_line_in_order_and_comes_with_odds(model):
    prompt = 'I loved the film! Reply in JSON, such as {"verdict": "good", "reason": "..."}'
    answer = await model.structured(
        [Message("user", prompt)], Review, usage=Usage(), max_tokens=60, temperature=0
    )
    written = "".join(token["token"] for token in answer.logprobs)
    assert written.startswith(f'{{"verdict": "{answer.value.verdict}", "reason": "')
    assert "\n" not in written
    odds = answer.odds("verdict")
    assert sum(odds.values()) == pytest.approx(1)
    assert 0.5 < odds[answer.value.verdict] < 1


async def test_a_reply_goes_on_from_where_it_was_begun(model):
    rest = await ask(model, "Count to ten.", Usage(), begun="1, 2, 3, 4,", max_tokens=6)
    assert rest.startswith(" 5, 6")


async def test_a_clients_tools_and_formats_are_held_to_their_schemas(model):
    schema = {
        "$defs": {"city": {"enum": ["Oslo", "Lima"]}},
        "type": "object",
        "properties": {"city": {"$ref": "#/$defs/city"}},
        "required": ["city"],
        "additionalProperties": False,
    }

    async def relayed(**parameters):
        request = Verbatim([{"role": "user", "content": "Oslo?"}], parameters, max_tokens=40)
        return [event async for event in relay(model, request)][-1]

    tools = [{"type": "function", "function": {"name": "weather", "parameters": schema}}]
    called = await relayed(tools=tools, tool_choice="required", parallel_tool_calls=False)
    formed = await relayed(
        response_format={"type": "json_schema", "json_schema": {"schema": schema}}
    )
    [call] = called.tool_calls
    assert (call.name, called.reply, called.finish_reason) == ("weather", "", "tool_calls")
    for written in (call.arguments, formed.reply):
        assert json.loads(written) in ({"city": "Oslo"}, {"city": "Lima"})


@pytest.mark.parametrize(
    "text",
    [
        "The harbour was quiet that morning, and nobody remembered the previous evening's storm.",
        "def mean(xs):\n    total = sum(x_i for x_i in xs)\n    return total / len(xs)\n",
        "In 1987, 3.14159 * 20480 came to 64339.76",
        "今天天气很好，我们一起去公园散步吧。",
    ],
)
async def test_the_token_estimate_errs_high(model, text):
    frame, framed = Usage(), Usage()
    await ask(model, "a", frame, begun="A", max_tokens=1)
    await ask(model, f"a\n{text}", framed, begun="A", max_tokens=1)
    actual = framed.prompt_tokens - frame.prompt_tokens - 1
    assert actual <= model.count(text) <= 2 * actual
