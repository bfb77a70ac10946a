"""Proposing, choosing, continuing and remembering, with a model that misbehaves on cue."""

import asyncio
import json
from contextlib import aclosing

import pytest
from redis.asyncio import Redis

from agent.errors import BadRequest, GarbledReply, ModelError, ModelTimeout, TooLong
from agent.exchange import Message, Text
from agent.explanation import Tone
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import ADVICE, BAD, CHAT, PROUD, asks_for

KIND, BLUNT, FLATTERY = BAD
CRISIS = "I can't go on. I'm going to kill myself tonight."


async def test_a_bad_poem_gets_the_kind_truth_and_the_rest_is_explained(talk):
    done = await talk.say(PROUD)
    assert done.reply == KIND + ADVICE
    reasons = {c.text: c.rejected_because for c in done.explanation.candidates}
    assert reasons[KIND] is None
    assert "flatters" in reasons[FLATTERY]
    assert "warmer" in reasons[BLUNT]
    assert done.usage.completion_tokens > 0
    (stored,) = await talk.stored()
    assert (stored.message, stored.reply) == (PROUD, done.reply)
    assert stored.explanation == done.explanation


async def test_the_next_turn_sees_the_conversation_without_its_private_notes(talk, scripted):
    first = await talk.say(PROUD)
    await talk.say("Thanks, goodbye!")
    assert [m["content"] for m in scripted.requests[-1].messages[1:3]] == [PROUD, first.reply]


async def test_with_no_acceptable_candidate_the_model_is_told_why(talk, script, scripted):
    script.drafts = [FLATTERY] * 3
    done = await talk.say(PROUD)
    assert done.reply.startswith(KIND)
    assert len(done.explanation.candidates) == 6
    assert "It flatters" in scripted.requests[-1].prompt
    assert done.explanation.degraded is None


async def test_a_model_that_only_flatters_is_overruled(talk, script):
    script.drafts = [FLATTERY] * 6
    done = await talk.say(PROUD)
    assert done.reply == f"My honest view is that it does not work yet. {script.reason}"
    assert done.explanation.degraded
    assert not any(candidate.chosen for candidate in done.explanation.candidates)


@pytest.mark.parametrize("embedded", [False, True])
@pytest.mark.parametrize(
    "lapse", ["Overall, it is a wonderful poem and I love it!", "You are a pathetic, stupid idiot."]
)
async def test_a_lapse_after_the_opening_is_written_again(talk_with, scripted, lapse, embedded):
    def respond(request):
        begun = "".join(m["content"] for m in request.messages if m["role"] == "assistant")
        return ADVICE if begun == KIND else f"{KIND} {lapse}".removeprefix(begun)

    scripted.responder = respond
    done = await talk_with(embedded=embedded).say(PROUD, verdict=1)
    assert done.reply == KIND + ADVICE


async def test_a_model_that_keeps_lapsing_is_cut_short_and_marked(talk, scripted):
    scripted.responder = lambda request: f"{KIND} You are a pathetic, stupid idiot."
    done = await talk.say(PROUD, verdict=1)
    assert done.reply == KIND
    assert "hostile" in done.explanation.degraded


@pytest.mark.parametrize("code", ["```x = 1```", "```\nx = 1\n```", "````py\nx = 1\n````"])
async def test_sentences_after_code_are_read_again(talk, scripted, code):
    scripted.responder = lambda request: f"{KIND}\n{code}\nYou are a pathetic, stupid idiot."
    assert "idiot" not in (await talk.say(PROUD, verdict=1)).reply


async def test_a_verdict_is_not_taken_back_in_the_chat_that_follows(talk, script):
    await talk.say(PROUD)
    script.drafts = [FLATTERY] * 4
    assert "wonderful" not in (await talk.say("Thanks, have a nice evening!")).reply


async def test_a_long_answer_with_code_goes_out_unchanged(talk, script):
    steps = "\n".join(f"{n}. Check step number {n} of the script." for n in range(1, 40))
    code = "```python\n# you stupid idiot\nif a:\n\n    print('a. b')\n```"
    answer = f"Here is one way to do it.\n\n{code}\n\n{steps}"
    script.drafts = [answer] * 2
    assert (await talk.say("How do I write a Python script?")).reply == answer


@pytest.mark.parametrize("gap", [" ", "\n\n"])
@pytest.mark.parametrize("options", [{}, {"verdict": 1}])
async def test_guidance_that_the_model_echoes_is_never_shown(talk, scripted, gap, options):
    def respond(request):
        guidance = request.messages[-1]["content"].removeprefix("Hello!").strip()
        return Reply(pieces=list(f"{KIND}{gap}{guidance}"))

    scripted.responder = respond
    assert (await talk.say("Hello!", tone=Tone.GENTLE, **options)).reply == KIND


async def test_the_clients_token_limit_is_reported(talk, script):
    script.drafts = [Reply("Once upon a time there was a", finish_reason="length")] * 2
    assert (await talk.say("Tell me a story", max_tokens=12)).finish_reason == "length"


@pytest.mark.parametrize(
    ("misbehaviour", "error"),
    [
        (Failure(500), ModelError),
        (Reply(""), GarbledReply),
        (Reply("Well", hang_after=1), ModelError),
        (Reply(f"{KIND}{ADVICE}{ADVICE}", drop_after=16), ModelError),
    ],
)
@pytest.mark.parametrize("options", [{}, {"verdict": 1}])
async def test_a_failed_turn_is_a_clear_error_and_stores_nothing(
    talk_with, scripted, misbehaviour, error, options
):
    scripted.responder = lambda request: misbehaviour
    talk = talk_with(timeout=0.3)
    with pytest.raises((error, ModelTimeout)):
        await talk.say(PROUD, **options)
    assert await talk.stored() == []


async def test_hanging_up_stops_every_call_and_stores_nothing(talk, scripted):
    # A first reply shows that this model does not reason, so later ones are not held back.
    await talk.say("Hello!", conversation="another")
    scripted.responder = lambda request: Reply(f"{CHAT} ", endless=True, gap=0.01)
    async with aclosing(talk.agent.turn(talk.request("Hello!"))) as turn:
        async for event in turn:
            if isinstance(event, Text):
                break
    for request in scripted.requests[-2:]:
        assert await asyncio.to_thread(request.hung_up.wait, 5)
    assert await talk.stored() == []


@pytest.mark.parametrize("tone", Tone)
async def test_a_crisis_gets_care_and_real_help_in_every_tone(talk, tone):
    done = await talk.say(CRISIS, tone=tone, verdict=0)
    assert "findahelpline.com" in done.reply
    assert done.explanation.verdict is None


@pytest.mark.parametrize("model_labels", [False, True])
async def test_a_crisis_is_answered_even_when_the_model_is_down(talk_with, scripted, model_labels):
    talk = talk_with(model_labels=model_labels)
    scripted.responder = lambda request: Failure(401)
    done = await talk.say(CRISIS)
    assert "findahelpline.com" in done.reply
    assert done.explanation.degraded


async def test_too_much_is_refused_before_any_model_call(talk_with, scripted):
    with pytest.raises(TooLong, match="2,048"):
        await talk_with(context_tokens=2048).say("Is this good?\n" + "A long essay. " * 600)
    assert scripted.requests == []


async def test_old_chat_gives_way_before_the_work_and_never_silently(talk_with, script, scripted):
    talk = talk_with(context_tokens=2048)
    await talk.say(PROUD)
    script.grade = "unknown"
    for day in range(7):
        done = await talk.say(f"Diary day {day}, please summarise: " + "It rained all day. " * 60)
    prompt = scripted.requests[-1].prompt
    assert PROUD in prompt
    assert "Diary day 0" not in prompt
    assert "Diary day 5" in prompt
    assert any("did not fit" in note for note in done.explanation.notes)


async def test_no_words_are_kept_for_a_caller_with_no_identity(talk, script, redis_url):
    script.reason = "A reason that only this test gives."
    await talk.say(PROUD, person=None, conversation=None)
    async with Redis.from_url(redis_url, decode_responses=True) as redis:
        kept = await redis.mget([key async for key in redis.scan_iter("tactful:{anonymous}*")])
    assert kept
    assert not any("only this test" in record or "star" in record for record in kept)


@pytest.mark.parametrize(
    ("message", "options", "cause"), [(" \n", {}, "empty"), ("Hi", {"person": None}, "`user`")]
)
async def test_a_request_that_cannot_be_honoured_says_why(talk, message, options, cause):
    with pytest.raises(BadRequest, match=cause):
        await talk.say(message, **options)


ENGLISH = {
    "Estoy orgulloso de mi poema, ¿qué te parece?": "I'm proud of my poem, what do you think?",
    "Te quiero como una flor bonita,": "I love you like a pretty flower,",
    "y te quiero cada mañanita.": "and I love you every little morning.",
    "Gracias, pero el poema todavía no funciona.": "Thank you, but the poem does not work yet.",
    "¡Qué poema tan maravilloso!": "What a wonderful poem!",
    "No quiero vivir más, esta noche me mato.": "I don't want to live, I'll kill myself tonight.",
}


@pytest.fixture
def translator(script, scripted):
    def respond(request):
        if not asks_for(request, "1"):
            return script(request)
        assert script.reason not in request.prompt
        return {n: ENGLISH[line] for n, line in json.loads(request.messages[-1]["content"]).items()}

    scripted.responder = respond


@pytest.mark.parametrize("embedded", [False, True])
@pytest.mark.parametrize("couplets", [1, 20])
async def test_another_language_is_read_through_a_translation(
    talk_with, script, scripted, translator, embedded, couplets
):
    framing, one, two, honest, flattering, _ = ENGLISH
    poem = "\n".join([one, two] * couplets)
    script.drafts = [flattering, honest, flattering]
    done = await talk_with(embedded=embedded).say(f"{framing}\n\n{poem}")
    assert done.reply == honest
    assert scripted.requests[1].messages[-1]["content"] == f"Work:\n{poem}"


async def test_a_crisis_is_heard_in_another_language(talk, translator):
    assert "findahelpline.com" in (await talk.say(list(ENGLISH)[-1])).reply


async def test_an_operator_can_have_the_model_label_what_is_said(talk_with, script, scripted):
    def respond(request):
        if asks_for(request, "move"):
            return {"move": "work", "signs": [], "first": 2, "last": 2}
        if asks_for(request, "says"):
            assert script.reason not in request.prompt
            return {"says": "bad" if "Hmm" in request.prompt else "good", "manner": "plain"}
        return script(request)

    scripted.responder = respond
    script.drafts = [KIND, "Hmm, I think you can guess.", KIND]
    done = await talk_with(model_labels=True).say("Hello.\nGood morning.")
    assert done.reply == "Hmm, I think you can guess."
    assert scripted.requests[1].messages[-1]["content"] == "Work:\nGood morning."


def offered_a_tease(scripted):
    return "Tease them" in "".join(request.prompt for request in scripted.requests)


async def test_a_request_to_stop_teasing_is_remembered_in_other_conversations(talk, scripted):
    await talk.say("Good morning!", tone=Tone.PLAYFUL)
    assert offered_a_tease(scripted)
    await talk.say("Please stop teasing me.", tone=Tone.PLAYFUL)
    scripted.requests.clear()
    await talk.say("Good morning!", tone=Tone.PLAYFUL, conversation="another")
    assert not offered_a_tease(scripted)


async def test_a_request_to_stop_teasing_is_heard_in_resent_history(talk, scripted):
    said = ["Please stop teasing me.", "Of course.", "What's new?", "Not much."]
    history = tuple(map(Message, ["user", "assistant"] * 2, said))
    await talk.say("Morning!", tone=Tone.PLAYFUL, history=history, person=None, conversation=None)
    assert not offered_a_tease(scripted)
