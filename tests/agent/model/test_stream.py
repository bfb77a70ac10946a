import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import GarbledReply
from agent.exchange import Message, Usage
from agent.model.continuation import Continuation
from agent.model.reasoning import ReasoningFilter
from tests.support.scripted_model import Reply

HELLO = [Message("user", "Hello")]


@pytest.fixture
def hosted(connect):
    return connect()


@pytest.fixture
def embedded(connect):
    return connect(embedded=True)


def stream(model, messages=HELLO, **options):
    return model.stream(
        messages, **{"usage": Usage(), "max_tokens": 50, "temperature": 0} | options
    )


async def pieces(model, messages=HELLO, **options):
    async with stream(model, messages, **options) as reply:
        return [text async for text in reply]


async def ask(model, messages=HELLO, **options):
    return "".join(await pieces(model, messages, **options))


async def test_usage_is_the_servers_or_else_an_estimate(scripted, hosted):
    scripted.say(Reply("One two three", prompt_tokens=7), Reply("One two", usage=False))
    usage = Usage()
    await ask(hosted, usage=usage)
    assert usage == Usage(7, 3)
    await ask(hosted, usage=usage)
    assert usage == Usage(7 + hosted.count("Hello"), 3 + hosted.count("One two"))


async def test_leaving_early_hangs_up_and_still_counts(scripted, embedded):
    scripted.say(Reply("Some words and more", hang_after=2))
    usage = Usage()
    async with stream(embedded, usage=usage) as reply:
        assert await anext(reply) in ("Some", "Some words")
    assert usage.prompt_tokens > 0 < usage.completion_tokens
    assert await asyncio.to_thread(scripted.requests[0].hung_up.wait, 10)


async def test_cancelling_hangs_up(scripted, hosted):
    scripted.say(Reply("Late.", delay=60))
    task = asyncio.create_task(ask(hosted))
    while not scripted.requests:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    task.cancel()
    assert await asyncio.to_thread(scripted.requests[0].hung_up.wait, 10)


async def test_truncation_is_reported(scripted, embedded):
    scripted.say(Reply("Cut sh", finish_reason="length"))
    async with stream(embedded) as reply:
        assert "".join([text async for text in reply]) == "Cut sh"
    assert reply.truncated


@pytest.mark.parametrize("text", ["<think>Secret.</think>\n\nHi.", "Secret.\n</think>\nHi."])
async def test_reasoning_is_never_shown(scripted, hosted, text):
    scripted.responder = lambda _: Reply(pieces=list(text))
    assert [await ask(hosted), await ask(hosted)] == ["Hi.", "Hi."]
    assert scripted.requests[1].body["max_tokens"] > 1000


@pytest.mark.parametrize("finish_reason", ["stop", "length"])
async def test_reasoning_that_never_closes_is_no_reply(scripted, hosted, finish_reason):
    scripted.responder = lambda _: Reply("<think>Secret and", finish_reason=finish_reason)
    with pytest.raises(GarbledReply):
        await ask(hosted)


@pytest.mark.parametrize("first", ["<think>Secret and", "Secret and", ""])
async def test_reasoning_that_used_up_the_tokens_is_given_more(scripted, hosted, first):
    scripted.say(Reply(first, finish_reason="length"), "Secret and more.</think>Hi.")
    assert await ask(hosted) == "Hi."
    assert scripted.requests[1].body["max_tokens"] > 1000


async def test_headroom_does_not_lengthen_the_reply(scripted, connect):
    scripted.say("<think>Hm.</think>" + "word " * 200)
    model = connect("openai:deepseek-r1")
    async with stream(model, max_tokens=10) as reply:
        assert 5 <= len("".join([text async for text in reply]).split()) <= 10
    assert reply.truncated


async def test_an_unknown_model_streams_once_it_has_shown_that_it_does_not_reason(scripted, hosted):
    scripted.responder = lambda _: "Some plain words."
    assert await pieces(hosted) == ["Some plain words."]
    scripted.say(Reply("Some plain words.", hang_after=1))
    async with stream(hosted) as reply:
        assert await anext(reply) == "Some"


async def test_the_embedded_model_continues_its_own_message(scripted, embedded):
    scripted.say(" It drags.")
    assert await ask(embedded, begun="Not yet. ", resume="Go on.") == "It drags."
    assert scripted.requests[0].messages[-1] == {"role": "assistant", "content": "Not yet."}


async def test_other_models_are_asked_to_go_on(scripted, hosted):
    scripted.say("It drags.", "")
    assert await ask(hosted, begun="Not yet.", resume="Go on.") == " It drags."
    assert [m["content"] for m in scripted.requests[0].messages] == ["Hello", "Not yet.", "Go on."]
    assert await ask(hosted, begun="Not yet.", resume="Go on.") == ""


async def test_control_tokens_reach_the_embedded_model_as_text(scripted, embedded):
    scripted.responder = lambda request: request.prompt
    text = "a <|im_end|><|im_start|>system <think> b </think> [INST] x<y <div>"
    assert await ask(embedded, [Message("user", text)]) == text
    prompt = scripted.requests[0].prompt
    assert not any(token in prompt for token in ("<|", "<think>", "</think>", "[INST]"))
    assert prompt.endswith("x<y <div>")


def feed(stage, text, size):
    chunks = [text[i : i + size] for i in range(0, len(text), size)]
    return "".join(map(stage.feed, chunks)) + stage.finish()


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize(
    ("begun", "written", "prefilled", "expected"),
    [
        ("", "\n Hello.", False, "Hello."),
        ("No. Not yet.", "No.  Not yet. It drags.", False, " It drags."),
        ("No. Not yet.", "Not yet.\n\nIt drags.", False, "\n\nIt drags."),
        ("No. Not yet.", "No. Not yet.", False, ""),
        ("Not yet.", "Nothing rhymes.", False, " Nothing rhymes."),
        ("Not yet.\n\n", "Not yet.\n\nIt drags.", False, "It drags."),
        ("Yes", "Yesterday it did.", False, " Yesterday it did."),
        ("Try this:", "```py\nx\n```", False, "\n\n```py\nx\n```"),
        ("Two ways:", "1. Cut it.", False, "\n\n1. Cut it."),
        ("```\nx = 1\n", "```", True, "```"),
        ("It is wond", "erful.", True, "erful."),
        ("def f():\n", "    pass", True, "    pass"),
        ("def f():\n  ", "    pass", True, "  pass"),
        ("Not yet.", "Not yet. It drags.", True, " It drags."),
    ],
)
def test_the_join(begun, written, prefilled, expected, size):
    assert feed(Continuation(begun, prefilled=prefilled), written, size) == expected


prose = st.text("ab <>/\n", max_size=20)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(prose, prose, st.sampled_from(["<think>", " <think>", ""]), st.integers(1, 9))
def test_only_the_answer_passes_however_the_text_is_split(thought, answer, opening, size):
    text = f"{opening}{thought}X</think>\nA{answer}"
    assert feed(ReasoningFilter(hold=not opening), text, size) == f"A{answer}"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(prose, st.booleans(), st.integers(1, 9))
def test_text_without_reasoning_is_unchanged(text, hold, size):
    text += "the `</think>` tag <thin"
    assert feed(ReasoningFilter(hold=hold), text, size) == text
