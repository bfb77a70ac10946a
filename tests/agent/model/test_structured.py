import json
import math
from contextlib import aclosing
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from agent.errors import GarbledReply
from agent.exchange import Message, Usage
from agent.model import LanguageModel
from agent.model.structured import find
from tests.support.scripted_model import Reply

HELLO = [Message("user", "Judge this, in JSON.")]
GOOD = '{"title": "Ode", "verdict": "good"}'


class Judgement(BaseModel):
    """Words that no server should be paid to read."""

    title: str = Field("", description="More such words.")
    verdict: Literal["terrible", "bad", "good", "amazing"]


async def judge(scripted, **options):
    model = LanguageModel("openai:scripted", base_url=scripted.url, **options)
    async with aclosing(model):
        return await model.structured(HELLO, Judgement, usage=Usage(), max_tokens=40, temperature=0)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f'Sure {{thing}}! {{"other": 1}} Here: {GOOD} Hope that helps }}',
        f'<think>Maybe {{"verdict": "bad"}}</think>{GOOD}',
        f'Maybe {{"verdict": "bad"}}</think>{GOOD}',
        '{"title": "a </think> b <think>\n", "verdict": "good"}',
    ],
)
async def test_the_object_is_found_in_whatever_surrounds_it(scripted, text):
    scripted.say(text)
    answer = await judge(scripted)
    assert answer.value.verdict == "good"
    assert answer.odds("verdict") is None


@pytest.mark.parametrize(
    "garbage",
    ["", "No.", '{"verdict": "meh"}', f"<think>{GOOD}", '{"title": "\\ud83d", "verdict": "bad"}'],
)
async def test_garbage_is_retried_once(scripted, garbage):
    scripted.say(garbage, GOOD, garbage, garbage, GOOD)
    assert (await judge(scripted)).value.verdict == "good"
    with pytest.raises(GarbledReply):
        await judge(scripted)
    assert len(scripted.requests) == 4


@pytest.mark.parametrize(("start", "at_least"), [('{"title": "O', 80), ("Let me think", 1000)])
async def test_a_truncated_reply_is_retried_with_more_room(scripted, start, at_least):
    scripted.say(Reply(start, finish_reason="length"), GOOD)
    await judge(scripted)
    assert scripted.requests[1].body["max_tokens"] >= at_least


async def test_the_schema_is_short_and_strict_and_stays_out_of_the_prompt(scripted):
    scripted.say(GOOD)
    await judge(scripted)
    [request] = scripted.requests
    assert request.prompt == HELLO[0].content
    assert request.schema["required"] == list(request.schema["properties"]) == ["title", "verdict"]
    assert request.schema["additionalProperties"] is False
    assert "words" not in json.dumps(request.schema).lower()


async def test_odds_come_from_the_first_token_of_the_value(scripted):
    rivals = {"good": 0.4, "am": 0.2, "Good": 0.1, "bad": 0.1, "fine": 0.2}
    logprobs = {"good": {token: math.log(p) for token, p in rivals.items()}}
    pieces = ['{"title": "', 'x", "verdict":', ' "', "good", '"}']
    scripted.say(Reply(pieces=pieces, top_logprobs=logprobs))
    answer = await judge(scripted, embedded=True)
    expected = {"terrible": 0, "bad": 0.125, "good": 0.625, "amazing": 0.25}
    assert answer.odds("verdict") == pytest.approx(expected)
    assert answer.odds("title") is None


class Wish(BaseModel):
    wanted: bool


@pytest.mark.parametrize(
    ("pieces", "at", "rivals"),
    [
        (['{"wanted":', " true", "}"], " true", {" true": 0.5, "true": 0.1, " false": 0.2}),
        (['{"wanted":', "true", "}"], "true", {" true": 0.6, " false": 0.2}),
        (['{"wanted":', " ", "true", "}"], " ", {" true": 0.6, " False": 0.2, " ": 0.1}),
        (['{"wanted":', " ", "true", "}"], "true", {"true": 0.6, "false": 0.2}),
        (['{"wanted', '":true', "}"], '":true', {'":true': 0.6, '": false': 0.2}),
    ],
)
async def test_a_boolean_has_odds_wherever_the_space_falls(scripted, connect, pieces, at, rivals):
    logprobs = {at: {token: math.log(p) for token, p in rivals.items()}}
    scripted.say(Reply(pieces=pieces, top_logprobs=logprobs))
    answer = await connect(embedded=True).structured(
        [Message("user", "Well?")], Wish, usage=Usage(), max_tokens=20, temperature=0
    )
    assert answer.odds("wanted") == pytest.approx({"true": 0.75, "false": 0.25})


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('{}"[]: a\\', max_size=20), st.text(max_size=20), st.text(max_size=20))
def test_any_object_survives_any_surroundings(before, title, after):
    judgement = Judgement(title=title, verdict="bad")
    assert find(f"{before}\n{judgement.model_dump_json()}{after}", Judgement) == judgement
