import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import ModelError
from agent.exchange import Message, Usage
from agent.model.bursts import joined, parsed
from tests.support.scripted_model import Reply

OTHERS = [
    {"choices": [{"delta": {"content": "end"}, "finish_reason": "length"}]},
    {"choices": [{"delta": {"content": "odds"}, "logprobs": {"content": []}}]},
    {"choices": [{"delta": {"content": "", "tool_calls": [{"function": {"name": "f"}}]}}]},
    {"choices": [{"delta": {"content": "counted"}}], "usage": {"prompt_tokens": 1}},
    {"choices": [{"delta": {"content": None}}]},
    {"choices": [{"index": 0}]},
    {"choices": []},
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1, max_size=3) | st.sampled_from(OTHERS)))
def test_only_neighbouring_texts_are_joined_and_nothing_is_lost(parts):
    events = [{"choices": [{"delta": {"content": p}}]} if isinstance(p, str) else p for p in parts]
    expected = []
    for part in parts:
        if isinstance(part, str) and expected and isinstance(expected[-1], str):
            expected[-1] += part
        else:
            expected.append(part)
    assert expected == [
        chunk["choices"][0]["delta"]["content"]
        if isinstance(chunk, dict)
        else chunk.model_dump(exclude_unset=True)
        for chunk in joined(map(parsed, events))
    ]


async def test_a_burst_longer_than_the_read_ahead_arrives_whole_before_a_failure(scripted, connect):
    model, words = connect(embedded=True), [f" {n}" for n in range(600)]
    scripted.say(Reply(pieces=words, drop_after=len(words)))
    said = ""
    with pytest.raises(ModelError, match="broke off"):
        async with model.stream(
            [Message("user", "Count.")], usage=Usage(), max_tokens=2000, temperature=0
        ) as reply:
            async for text in reply:
                said += text
    assert said.split() == "".join(words).split()
