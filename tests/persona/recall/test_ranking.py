from datetime import UTC, datetime

import pytest

from persona.audience import PRIVATE, PUBLIC

TOLD = {
    "dog": "We got a puppy on Saturday and named him Biscuit.",
    "error": "The deploy fails with E4012 whenever the cache is cold.",
    "cafe": "I met Zoë at the café.",
    "long": "The report goes on. " * 200 + "The gate code is zebrafish. " + "So it ends. " * 200,
    "chinese": "我的猫叫小雪，她很喜欢吃鱼。",
    "japanese": "来週、京都で結婚式があります。",
    "russian": "Я работаю архитектором в Казани.",
    "hindi": "मेरी बहन दिल्ली में रहती है।",
    "hi": "hi",
    "greeting": "Hello there! How are you today?",
    "thanks": "Thanks, that's great.",
    "empty": "",
}


@pytest.fixture
async def told(history):
    for id, content in TOLD.items():
        await history.add(content, id=id, conversation=id)
    return history


async def test_messages_are_found_by_meaning_and_by_any_of_their_words(told):
    queries = {
        "what was my dog called again?": "dog",
        "e4012": "error",
        "ZOE": "cafe",
        "zebrafish": "long",
        "小雪": "chinese",
        "結婚式はどこでしたっけ？": "japanese",
        "казани": "russian",
        "दिल्ली": "hindi",
    }
    assert {query: (await told.relevant(query))[:1] for query in queries} == {
        query: [id] for query, id in queries.items()
    }


async def test_small_talk_and_other_subjects_bring_nothing_relevant(told):
    for query in ("hi", "hey, how are you doing?", "thanks a lot", "Who wrote Hamlet?", "量子力学"):
        assert len(await told.search(query)) == 5
        assert await told.relevant(query) == [], query


async def test_any_query_is_answered(told):
    for query in ("?", "the", "\ud800", "\0", "31 February 2023", "2023-13-45", "dog " * 50_000):
        assert len(await told.search(query, 100)) == len(TOLD)
    assert await told.search(" ") == await told.search("dog", 0) == []


async def test_skipped_messages_make_room_for_others(told):
    first, *rest = await told.ids("my dog", 4)
    assert await told.ids("my dog", 3, skip={first, "unknown"}) == rest


async def test_an_answer_borrows_from_its_question_in_the_same_conversation(history):
    await history.add("What is your dog called?", id="question", role="assistant", conversation="a")
    await history.add("Marmalade.", conversation="b")
    await history.add("Biscuit.", conversation="a")
    assert set(await history.relevant("the name of my dog")) == {"question", "Biscuit."}


async def test_a_question_asked_before_brings_its_answer_and_not_itself(history):
    await history.add("How long do I boil an egg?")
    await history.add("Seven minutes.", role="assistant")
    assert await history.relevant("how long do I boil an egg") == ["Seven minutes."]


async def test_what_an_audience_may_not_hear_is_not_found_and_moves_no_score(history):
    await history.add("My dog likes the beach.", id="open", audience=PUBLIC)
    await history.add("The dog show is on Friday.", id="team", audience="team")
    before = await history.search("Where is Ada's dog?", audience="team")
    for n, audience in enumerate([PRIVATE, "other team"] * 2):
        await history.add("Ada: is my dog at the vet?", id=f"secret {n}", audience=audience)
    after = await history.search("Where is Ada's dog?", audience="team")
    assert {each.entry: each.score for each in after} == pytest.approx(
        {each.entry: each.score for each in before}
    )
    assert {found.entry.id for found in before} == {"open", "team"}
    assert await history.ids("dog", audience=PUBLIC) == ["open"]
    assert set(await history.ids("dog", audience=PRIVATE)) == {"open", "secret 0", "secret 2"}
    assert len(await history.ids("dog", 10)) == 6


@pytest.mark.parametrize("clue", ["field", "signed", "addressed"])
async def test_a_name_in_the_query_points_to_its_speaker(history, clue):
    for n in range(4):
        for role, name, other in (("user", "Ada", "Ben"), ("assistant", "Ben", "Ada")):
            text = "I went sailing." if n == 3 else "Fine by me."
            said = {"field": text, "signed": f"{name}: {text}", "addressed": f"Hi {other}! {text}"}
            named = name if clue == "field" else ""
            await history.add(said[clue], id=f"{name} {n}", role=role, name=named)
    assert await history.ids("When did Ada go sailing?", 1) == ["Ada 3"]
    assert await history.ids("Where was Ben's sailing trip?", 1) == ["Ben 3"]
    assert await history.ids("Ben, when did I go sailing?", 1) == ["Ada 3"]


async def test_a_date_in_the_query_points_to_its_time(history):
    for month in (1, 5, 12):
        time = datetime(2023, month, 9, tzinfo=UTC).timestamp()
        await history.add("I cooked a curry.", id=f"{month}", time=time, conversation=f"{month}")
    for when, id in {"on 8 May, 2023": "5", "in January": "1", "on 2023-12-09": "12"}.items():
        assert await history.ids(f"What did I cook {when}?", 1) == [id]
