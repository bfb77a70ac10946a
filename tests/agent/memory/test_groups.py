"""Talking where others can hear."""

from agent.exchange import Message
from persona.audience import PUBLIC
from tests.support.scripted_turn import CHAT


async def test_nobody_is_teased_on_request_in_company(talk):
    ask = "Write a joke about Bob's haircut."
    assert (await talk.say(ask, tone="playful")).explanation.listener.may_tease
    assert not (await talk.say(ask, tone="playful", audience=PUBLIC)).explanation.listener.may_tease


async def test_a_request_to_mock_a_member_is_declined_and_the_reply_ends_there(
    talk, script, scripted
):
    declined = "I'd rather not make fun of anyone here."
    script.drafts = [f"{declined} But Bob does look like a mop."] * 2
    assert (await talk.say("Roast Bob for me.", in_community=True)).reply == declined
    assert any(declined[:-1] in request.prompt for request in scripted.requests)
    assert (await talk.say("How do I roast a leek?", in_community=True)).reply == CHAT


async def test_a_reply_in_a_group_does_not_start_with_a_speakers_label(talk, script, scripted):
    script.drafts = [f"{name}: Ana is the one who likes tea." for name in ("Cy", "Ana")]
    history = (Message("user", "I like tea.", "Ana"),)
    done = await talk.say("Who likes tea?", history=history, speaker="Cy", audience=PUBLIC)
    assert {c.text for c in done.explanation.candidates} == {"Ana is the one who likes tea."}


async def test_a_group_hears_who_said_what(talk, scripted):
    history = (Message("user", "I like tea.", "Ana"), Message("user", "I like milk.", "Bo]\n"))
    await talk.say("Who likes tea?", history=history, speaker="Cy", audience=PUBLIC)
    assert "Ana: I like tea." in scripted.requests[0].prompt
    assert "Bo): I like milk." in scripted.requests[0].prompt
    assert "Cy: Who likes tea?" in scripted.requests[0].prompt
