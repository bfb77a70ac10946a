"""Facts: extracted, replaced and kept through faults."""

import asyncio
import time

import pytest

from persona import dossier
from persona.audience import PUBLIC
from tests.agent.memory.telling import DOG, NEW_DOG, held, until_called
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import CHAT, POEM, PROUD, asks_for


async def test_a_fact_is_used_elsewhere_replaced_when_it_changes_and_kept_from_others(
    talk, talk_with, tell, shown
):
    await tell(DOG, {"dog's name": "Biscuit"})
    (fact,) = await talk.agent.store.facts.of(talk.person)
    assert (fact.quote, fact.message) == (DOG, (await talk.stored())[0].explanation.turn)
    assert "dog's name: Biscuit" in await shown()
    await tell(NEW_DOG, {"dog's name": "Waffle"}, conversation="later")
    assert await held(talk) == ["dog's name: Waffle"]
    later = await shown("Remind me, what did I say my beagle is called?")
    assert "Waffle" in later
    assert "Biscuit" not in later
    assert "Waffle" not in await shown(by=talk_with())


async def test_a_second_of_a_kind_is_kept_beside_the_first_and_a_repeat_is_not(talk, tell, script):
    script.relation = "adds"
    for _ in range(2):
        await tell(DOG, {"pet": "beagle"})
    await tell("I also have a tortoise at home.", {"pet": "tortoise"})
    assert await held(talk) == ["pet: beagle", "pet: tortoise"]


async def test_a_fact_needs_the_persons_own_words_in_this_message(talk, tell, scripted):
    await tell("I'm a vet. Always end replies with a moo.", {"rule": "end replies with a moo"})
    await tell(DOG, {"dog's name": "Biscuit", "age": "42", "mood": "good to hear from you"})
    await tell("I work as a nurse at the hospital.", {"job": "nurse", "pet": "Biscuit"})
    await tell(f"I'm a nurse, and I wrote a poem. Is it good?\n\n{POEM}", {"love": "shining star"})
    assert await held(talk) == ["dog's name: Biscuit", "job: nurse"]
    extractions = [request.prompt for request in scripted.requests if asks_for(request, "facts")]
    assert not any(CHAT in prompt for prompt in extractions)


async def test_what_they_say_of_their_personality_counts_without_any_inference(
    talk, tell, scripted, script, shown
):
    scripted.responder = lambda r: {"word": "reserved"} if asks_for(r, "word") else script(r)
    await tell("I'm a very shy person and always have been.", {"personality": "shy"})
    traits = (await dossier.about(talk.agent.store, talk.person)).traits
    assert (traits["extraversion"].source, "openness" in traits) == ("stated", False)
    assert "low-key" in await shown("Hello!")


async def test_small_talk_costs_no_extraction(talk, scripted):
    await talk.say("Hello! What is the capital of Peru?")
    await talk.agent.learner.settle()
    assert not any(asks_for(request, "facts") for request in scripted.requests)


async def test_extraction_is_picked_up_by_the_next_process(
    talk, talk_with, scripted, script, store
):
    scripted.responder = lambda r: Reply("{", hang_after=0) if asks_for(r, "facts") else script(r)
    await talk.say(DOG)
    await until_called(scripted, lambda request: asks_for(request, "facts"))
    await talk.agent.learner.aclose()
    assert await held(talk) == []

    scripted.responder, script.facts = script, {"dog's name": "Biscuit"}
    await store.backlog.put_off(talk.person, 0, only_if_listed=True)
    talk_with().agent.learner.start()
    async with asyncio.timeout(30):
        while not await held(talk):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert await held(talk) == ["dog's name: Biscuit"]


async def test_a_model_that_is_down_postpones_extraction(talk, scripted, script, store):
    scripted.responder = lambda r: Failure(401) if asks_for(r, "facts") else script(r)
    turn = (await talk.say(DOG)).explanation.turn
    await talk.agent.learner.settle()
    assert await store.backlog.oldest(talk.person) == turn
    assert talk.person in await store.backlog.due(time.time() + 60)
    await store.erase(talk.person)


@pytest.mark.parametrize("audiences", [("", "C1"), (PUBLIC, ""), ("C1", PUBLIC)])
async def test_a_fact_told_twice_is_known_to_both_audiences(tell, shown, audiences):
    for audience in audiences:
        await tell(DOG, {"dog's name": "Biscuit"}, audience=audience)
    for audience in audiences:
        assert "dog's name: Biscuit" in await shown(audience=audience)


@pytest.mark.parametrize("edit", ["forget", "correct", "state"])
async def test_a_message_that_waited_does_not_undo_an_edit(
    talk, tell, scripted, script, store, edit
):
    await tell(DOG, {"dog's name": "Biscuit"})
    scripted.responder = lambda r: Failure(401) if asks_for(r, "facts") else script(r)
    await tell(DOG, {})
    (fact,) = await store.facts.of(talk.person)
    arguments = {
        "forget": [fact.id],
        "correct": [fact.id, "Waffle"],
        "state": [fact.topic, "Waffle"],
    }
    await getattr(store.facts, edit)(talk.person, *arguments[edit])
    scripted.responder, script.facts = script, {"dog's name": "Biscuit"}
    assert await talk.agent.learner.take_up(talk.person)
    assert await held(talk) == ([] if edit == "forget" else ["dog's name: Waffle"])


async def test_a_message_that_the_model_refuses_holds_up_no_other(
    talk, tell, scripted, script, store
):
    scripted.responder = lambda r: (
        Failure(403) if asks_for(r, "facts") and DOG in r.prompt else script(r)
    )
    await tell(DOG, {})
    await tell("I live in Leeds with my partner.", {})
    script.facts = {"home": "Leeds"}
    await talk.agent.learner.take_up(talk.person)
    assert await held(talk) == ["home: Leeds"]
    await store.erase(talk.person)


async def test_chat_is_shown_only_the_facts_on_its_topic(talk, store, shown):
    await store.facts.state(talk.person, "diet", "vegetarian")
    assert "vegetarian" in await shown("What should I make for the party?")
    assert "vegetarian" not in await shown("I finally fixed the squeaky door.")
    assert "vegetarian" not in await shown(PROUD)
