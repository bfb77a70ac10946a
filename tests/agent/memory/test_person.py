"""Preferences, mood and feelings."""

import pytest

from persona import Choices, dossier
from persona.audience import PUBLIC
from persona.store import Imported


async def test_an_earlier_message_is_recalled_only_when_it_bears_on_this_one(talk, store, shown):
    said = "The boiler engineer is coming on Thursday to replace the pump."
    await store.import_messages(talk.person, [Imported(role="user", content=said)])
    assert said in await shown("When is the boiler engineer coming?")
    assert said not in await shown("Tell me a joke about penguins.")


@pytest.mark.parametrize(
    ("wish", "choice", "guidance"),
    [
        ("Be blunt with me.", {"tone": "candid"}, "direct"),
        ("Please keep your replies short.", {"length": "short"}, "short replies"),
    ],
)
async def test_a_stated_preference_counts_at_once_and_lasts(talk, shown, wish, choice, guidance):
    assert guidance not in await shown("Hello!")
    assert guidance in await shown(wish)
    assert guidance in await shown("Hello!")
    assert (await talk.agent.store.profile(talk.person)).choices == Choices(**choice)


async def test_a_low_mood_colours_the_next_reply_but_not_in_company(talk, shown):
    for sorrow in ("I feel so sad and alone.", "I cried all night.", "I'm heartbroken, it hurts."):
        await talk.say(sorrow)
    assert "have seemed" in await shown("What should I cook?")
    assert "have seemed" not in await shown("What should I cook?", audience=PUBLIC)
    assert len(await talk.agent.store.moods.between(talk.person)) == 5


async def test_abuse_stirs_one_character_toward_one_person(talk, talk_with):
    for _ in range(3):
        done = await talk.say("You are a worthless piece of shit.", character="reviewer")
    assert done.explanation.affect["anger"] > 0.15
    assert (await talk.say("Hello.")).explanation.affect["anger"] == 0
    assert (await talk_with().say("Hello.", character="reviewer")).explanation.affect["anger"] == 0


async def test_a_state_from_another_model_is_rebuilt_from_the_text(talk, talk_with, store):
    other = talk_with()
    for each in (talk, other):
        await each.say("I feel so sad and alone.")
    state = (await store.profile(talk.person)).state
    stale = store.state_model.blank().model_copy(update={"model": "another"}).model_dump_json()
    await store.database.run("HSET", f"{talk.person.prefix}:profile", "state", stale)
    rebuilt, kept = [(await each.say("Hello.")) and each for each in (talk, other)]
    ours, theirs = [(await dossier.about(store, each.person)).mood for each in (rebuilt, kept)]
    assert (await store.profile(talk.person)).state.model == state.model
    assert ours.valence == pytest.approx(theirs.valence, abs=0.01)


async def test_no_more_teasing_lasts_where_nothing_else_is_kept(talk, store):
    options = {"remember": False, "tone": "playful"}
    assert (await talk.say("Hello!", **options)).explanation.listener.may_tease
    await talk.say("Please stop teasing me.", **options)
    assert not (await talk.say("Hello!", **options)).explanation.listener.may_tease
    assert await store.archive.count(talk.person) == 0


async def test_a_preference_lasts_where_nothing_else_is_kept(talk):
    await talk.say("Please keep your replies short.", remember=False)
    assert (await talk.say("Hello!", remember=False)).explanation.memory.length == "short"


@pytest.mark.parametrize("remember", [True, False])
async def test_what_they_asked_for_beats_a_trait_with_or_without_memory(talk, store, remember):
    traits = {"wordiness": 1, "directness": 0, "formality": 1}
    await store.choose(talk.person, Choices(length="short", tone="candid", traits=traits))
    done = await talk.say("Hello!", remember=remember)
    assert done.explanation.memory.traits == {"formality": 1}
