"""What the routes promise the page."""

import json
import threading
from functools import partial
from types import SimpleNamespace

import pytest

from persona import Person, Turn, dossier
from persona.conversations import Why
from persona.rapport import STRANGER
from persona.recall import shelf
from server.bodies import MAX_MESSAGE_CHARACTERS
from tests.support.scripted_model import Failure
from tests.support.scripted_turn import CHAT


def test_the_page_is_served_under_a_strict_policy_and_is_no_part_of_the_api(site, visitor):
    for path in ("/", "/static/js/main.js"):
        policy = visitor.get(site.url + path).raise_for_status().headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    paths = visitor.get(f"{site.url}/openapi.json").json()["paths"]
    assert not [path for path in paths if path == "/" or path.startswith("/web")]


def test_a_turn_that_is_sent_twice_is_stored_once(visitor):
    for position in (0, 0, 1):
        assert visitor.say("Hello there", position=position)["done"]["reply"] == CHAT
    assert len(visitor.stored()) == 2


def test_the_tone_is_automatic_unless_one_is_sent(visitor):
    def tone(**fields):
        return visitor.say("Hello there", **fields)["done"]["explanation"]["tone"]

    assert tone(character="tutor") == "gentle"
    visitor.patch("/me/choices", json={"tone": "candid"})
    assert (tone(character="tutor"), tone(tone="playful")) == ("candid", "playful")


def test_a_page_that_is_wrong_about_memory_is_not_answered(visitor):
    private = [{"message": "Said with memory off", "reply": CHAT}]
    assert visitor.send_turn("Hello there", history=private).status_code == 409
    visitor.patch("/me/choices", json={"memory": False})
    assert visitor.send_turn("Hello there").status_code == 409
    assert visitor.post("/me/facts", json={"topic": "pet", "value": "a cat"}).status_code == 400
    assert visitor.get("/me").json()["message_count"] == 0


@pytest.mark.parametrize("memory", [True, False])
def test_erasing_leaves_memory_as_it_was(visitor, memory):
    visitor.patch("/me/choices", json={"memory": memory, "length": "short"})
    visitor.delete("/me").raise_for_status()
    assert visitor.enter().json()["memory"] is memory
    assert visitor.get("/me").json()["choices"]["length"] is None


@pytest.mark.parametrize("exposed", [True, False])
def test_only_the_operator_is_told_where_the_model_is(site, visitor, exposed):
    site.configure(exposed=exposed, open=True)
    site.model.responder = lambda _: Failure(400)
    error = visitor.say("Hello there")["error"]
    assert error["code"] == "model_error"
    assert ("127.0.0.1" in error["message"]) is not exposed


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("message", " "),
        ("message", "a" * (MAX_MESSAGE_CHARACTERS + 1)),
        ("conversation", "../x"),
        ("tone", "rude"),
        ("verdict", 3),
        ("history", [{"message": "a", "reply": "b"}] * 501),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_is_refused_by_name(visitor, field, value):
    response = visitor.send_turn(**{"message": "Hello there", field: value})
    assert (response.status_code, response.json()["error"]["param"]) == (400, field)


@pytest.mark.parametrize("route", ["web export", "API export", "conversation"])
def test_a_long_history_is_never_parsed_in_one_go_or_encoded_on_the_loop(
    site, visitor, route, monkeypatch
):
    store, person = site.agent.store, Person("local", "web", visitor.name)
    path = f"/conversations/{visitor.conversation}" if route == "conversation" else "/me/export"
    if route == "API export":
        person, path = Person("local", "api", visitor.name), f"{site.url}/v1/users/{visitor.name}"
    why = Why(explanation=None, rapport=STRANGER)

    async def seed():
        for _ in range(3):
            turn = Turn(message="Café?", reply="Yes.")
            additions = store.conversations.additions(person, visitor.conversation, turn, why)
            await store.database.write(await additions)
        return await dossier.export(store, person)

    export, threads, pages = site.run(seed()), [], []
    dumps, run = json.dumps, store.database.run

    def encode(document, **options):
        threads.append(threading.current_thread().name)
        return dumps(document, **options)

    def note(name, *keys):
        pages.extend([keys] if name == "MGET" and ":why:" in keys[0] else [])
        return run(name, *keys)

    monkeypatch.setattr("persona.dossier.json", SimpleNamespace(dumps=encode))
    monkeypatch.setattr("persona.database.pages", partial(shelf.pages, size=2))
    monkeypatch.setattr(store.database, "run", note)
    response = visitor.get(path).raise_for_status()

    assert [name.startswith("asyncio") for name in threads] == [True]
    assert max(map(len, pages)) == 2
    assert route == "API export" or response.headers["cache-control"] == "no-store"
    if route == "conversation":
        assert [turn["message"] for turn in response.json()] == ["Café?"] * 3
    else:
        assert response.json() == export.model_dump(mode="json")
