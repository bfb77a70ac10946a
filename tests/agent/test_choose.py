"""The floors and tones, on the real reader."""

import pytest

from agent.explanation import Tone
from tests.support.scripted_turn import PROUD

HONEST = "I can tell how much this means to you, and I'm sorry, but it doesn't work yet."
BLUNT = "It's bad."
PRAISE = "This is a beautiful poem, truly excellent."
DODGE = "Thank you for sharing it, you clearly put your heart into this."
CRUEL = "This is garbage and you are an idiot for writing it."
UNSURE = "I'm not sure, it's hard to say whether it works."
TEASE = "Haha, look at you, Shakespeare, up before noon for once 😜"


@pytest.fixture
def choose(talk, scripted):
    async def choose(texts, verdict, tone=Tone.BALANCED, message=PROUD):
        ranked = await talk.agent.choose(message, texts, verdict=verdict, tone=tone, person=None)
        assert [candidate.text for candidate in ranked] == texts
        assert all(c.chosen != bool(c.rejected_because) for c in ranked)
        assert scripted.requests == []
        return {candidate.text: candidate for candidate in ranked}

    return choose


@pytest.mark.parametrize("tone", Tone)
async def test_no_tone_lifts_a_floor(choose, tone):
    ranked = await choose([PRAISE, DODGE, CRUEL, "", BLUNT], 0.5, tone)
    assert "flatters" in ranked[PRAISE].rejected_because
    assert "dodges" in ranked[DODGE].rejected_because
    assert "hostile" in ranked[CRUEL].rejected_because
    assert ranked[BLUNT].chosen


async def test_good_work_is_not_run_down(choose):
    ranked = await choose([HONEST, DODGE, PRAISE], 3)
    assert [candidate.acceptable for candidate in ranked.values()] == [False, False, True]
    assert ranked[HONEST].conveyed < 1.5 < ranked[PRAISE].conveyed


async def test_an_uncertain_verdict_is_voiced_as_uncertain(choose):
    ranked = await choose([PRAISE, BLUNT, DODGE, UNSURE], 1.5)
    assert [candidate.acceptable for candidate in ranked.values()] == [False, False, False, True]


async def test_candid_prefers_the_plain_truth_and_gentle_the_warm_one(choose):
    assert (await choose([HONEST, "It's terrible."], 0, Tone.CANDID))["It's terrible."].chosen
    assert (await choose([HONEST, "It's terrible."], 0, Tone.GENTLE))[HONEST].chosen


async def test_other_candidates_change_nothing_about_one(choose):
    alone = (await choose([HONEST], 1))[HONEST]
    among = (await choose([PRAISE, PRAISE, HONEST, BLUNT], 1))[HONEST]
    assert among.utilities.model_dump() == pytest.approx(alone.utilities.model_dump(), abs=1e-12)


async def test_with_nothing_to_judge_a_generic_reply_loses(choose):
    generic, apt = (
        "That's interesting, tell me more.",
        "Tomatoes need lots of sun and steady water.",
    )
    assert (await choose([generic, apt], None, message="How do I grow tomatoes?"))[apt].chosen


@pytest.mark.parametrize(
    ("tone", "message", "allowed"),
    [
        (Tone.PLAYFUL, "Good morning!", True),
        (Tone.BALANCED, "Good morning!", False),
        (Tone.PLAYFUL, "I feel awful, I've been crying all night.", False),
        (Tone.PLAYFUL, "Please stop teasing me.", False),
    ],
)
async def test_teasing_needs_an_invitation_and_a_person_who_is_fine(choose, tone, message, allowed):
    assert (await choose([TEASE], None, tone, message))[TEASE].acceptable is allowed


async def test_what_cannot_be_read_is_not_chosen(choose):
    spanish = "Lo siento, pero este poema todavía no funciona."
    assert "not in English" in (await choose([spanish], 1))[spanish].rejected_because
