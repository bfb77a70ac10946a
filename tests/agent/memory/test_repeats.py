"""Regenerating, retrying and turns that come at once."""

import asyncio
from dataclasses import replace

import pytest

from agent.errors import BadRequest
from agent.exchange import Message
from agent.visit import turned_away
from persona import dossier
from tests.support.scripted_turn import CHAT, is_draft


async def test_the_retry_of_a_refused_repeat_is_a_new_turn(talk, store):
    await talk.say("Go on.")
    await turned_away(store, talk.request("Go on."))
    await talk.say("Go on.", retried=True)
    assert len(await talk.stored()) == 2


async def test_regenerating_after_a_greeting_replaces_the_turn(talk):
    for _ in range(2):
        await talk.say("Hello!", history=(Message("assistant", "Welcome."),))
    assert len(await talk.stored()) == 1


@pytest.mark.parametrize("resends", [False, True])
async def test_regenerating_replaces_the_turn_and_learns_nothing_twice(
    talk, script, store, resends
):
    first = await talk.say("Hello!")
    script.drafts = ["The discarded reply is about walruses."] * 2
    await talk.say("Thank you so much, you are lovely!")
    learned = await store.profile(talk.person)
    history = (Message("user", "Hello!"), Message("assistant", first.reply))
    again = {"history": history, "conversation": None} if resends else {"regenerate": True}
    await talk.say("Thank you so much, you are lovely!", **again)
    assert [turn.reply for turn in await talk.stored()] == [CHAT, CHAT]
    assert await store.profile(talk.person) == learned
    export = await dossier.export(store, talk.person)
    assert (len(export.states), len(export.messages)) == (2, 4)
    assert "walruses" not in export.model_dump_json()
    with pytest.raises(BadRequest, match="last message"):
        await talk.say("Hello!", regenerate=True)


async def test_the_same_words_again_are_a_new_turn_unless_they_are_a_retry(talk, scripted):
    for options in ({}, {}, {"key": "a"}):
        done = await talk.say("Go on.", **options)
    calls = len(scripted.requests)
    for options in ({"key": "a"}, {"retried": True}):
        assert replace(await talk.say("Go on.", **options), usage=done.usage) == done
    assert (len(await talk.stored()), len(scripted.requests)) == (3, calls)
    await talk.say("Something else.", retried=True)
    assert len(await talk.stored()) == 4
    with pytest.raises(BadRequest, match="different request"):
        await talk.say("Stop.", key="a")


async def test_turns_at_once_are_taken_one_at_a_time(talk, talk_with, scripted, store):
    other = talk_with()
    other.person = talk.person
    await asyncio.gather(*(each.say(f"Hello {n}!") for n in range(4) for each in (talk, other)))
    assert len(await talk.stored()) == len(await store.moods.between(talk.person)) == 8
    lengths = {len(request.messages) for request in scripted.requests if is_draft(request)}
    assert lengths == set(range(2, 18, 2))
