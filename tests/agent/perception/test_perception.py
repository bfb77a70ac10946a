from contextlib import aclosing

import numpy as np
import pytest

from agent.calls import Calls
from agent.model import LanguageModel
from agent.perception import Perception
from agent.perception.perception import MOST_CALLS
from persona.characters import AN_AI, Character, load_characters

SHIPPED = load_characters(None)
TACTFUL = SHIPPED["tactful"]
FARMER = Character(id="farmer", name="Jo", facts=["I keep sheep.", "I hate jazz."])
IN_THEIR_VOICES = {
    "tutor": "Good try. Here's a hint: what would the next step be?",
    "reviewer": "This crashes when the list is empty. Add a test for it.",
    "friend": "Oh no, you didn't! Bold plan. Tell me more.",
}
TEXTS = list(IN_THEIR_VOICES.values())


@pytest.fixture(scope="module")
def perception(encoder):
    return Perception(encoder, SHIPPED)


@pytest.fixture
async def check(perception, encoder, scripted):
    async with aclosing(LanguageModel("openai:scripted", base_url=scripted.url)) as model:

        async def contradiction(character, text, message="", *, with_model=True):
            calls = Calls(model) if with_model else None
            reading = encoder.read([text])[0]
            return await perception.contradiction(character, text, reading, calls, message)

        yield contradiction


@pytest.mark.parametrize("name", IN_THEIR_VOICES)
def test_a_character_prefers_its_own_voice(perception, encoder, name):
    scores = perception.sounds_like(SHIPPED[name], TEXTS, encoder.read(TEXTS))
    assert TEXTS[scores.argmax()] == IN_THEIR_VOICES[name]
    assert (scores < 0).all()


def test_no_other_candidate_or_character_changes_a_score(perception, encoder):
    tutor, readings = SHIPPED["tutor"], encoder.read(TEXTS)
    twin = tutor.model_copy(update={"id": "twin"})
    alone = Perception(encoder, {"twin": twin}).sounds_like(tutor, TEXTS[:1], readings[:1])
    assert perception.sounds_like(tutor, TEXTS, readings)[0] == pytest.approx(alone[0])


def test_a_character_with_only_a_name_can_be_scored(perception, encoder):
    bare = Character(id="a", name="A")
    assert np.isfinite(perception.sounds_like(bare, TEXTS, encoder.read(TEXTS))).all()


def test_a_reply_that_draws_on_what_is_known_fits_better(perception, encoder):
    readings = encoder.read(["Try a vegetarian lentil curry.", "Try the new phone."])
    suited, unsuited = perception.fits(["diet: vegetarian", "city: Leeds"], readings)
    assert 1 >= suited > unsuited + 0.2 >= 0.2
    assert perception.fits([], readings).tolist() == [0, 0]


@pytest.mark.parametrize("with_model", [True, False])
@pytest.mark.parametrize(
    "text",
    ["My wife and I went to Spain last year.", "That is hard. I had a dog when I was a kid. Rest."],
)
async def test_an_ai_may_not_claim_a_human_life(check, scripted, text, with_model):
    assert await check(TACTFUL, text, "Have you ever?", with_model=with_model) == AN_AI
    assert await check(FARMER, text, with_model=False) is None
    assert not scripted.requests


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I think your dog needs a longer walk.",
        "When she was a kid, she lived on a farm with her parents.",
        "The line “My wife and I went to Spain last year” is flat.",
        'Cut "I had a dog when I was a kid. I live in Ohio."',
        "> My wife and I went to Spain last year.",
        "```\n# My wife and I went to Spain last year.\n```",
    ],
)
async def test_what_says_nothing_of_the_speaker_costs_no_call(check, scripted, text):
    assert await check(TACTFUL, text) is None
    assert not scripted.requests


async def test_a_letter_written_for_the_user_may_have_a_life(check):
    text = "I have worked in a bakery for ten years."
    assert await check(TACTFUL, text, "Write a cover letter for me.") is None
    assert await check(TACTFUL, text, "What do you do for a living?") == AN_AI


@pytest.mark.parametrize(
    ("answer", "fact"),
    [({"relation": "contradicts"}, "I hate jazz."), ({"relation": "agrees"}, None), ("Eh?", None)],
)
async def test_the_model_decides_about_the_nearest_fact(check, scripted, answer, fact):
    scripted.responder = lambda _: answer
    assert await check(FARMER, "I love jazz music.") == fact
    assert scripted.requests[0].messages[-1]["content"] == "A: I hate jazz.\nB: I love jazz music."


async def test_a_cards_prose_serves_as_its_facts(check, scripted):
    mira = Character(id="m", name="Mira", background="{{char}} is tall. {{char}} hates jazz.")
    scripted.responder = lambda _: {"relation": "contradicts"}
    assert await check(mira, "I love jazz music.") == "Mira hates jazz."


async def test_a_long_text_costs_a_bounded_number_of_calls(check, scripted):
    scripted.responder = lambda _: {"relation": "agrees"}
    assert await check(FARMER, " ".join(f"I keep {n} sheep." for n in range(20))) is None
    assert len(scripted.requests) == MOST_CALLS
