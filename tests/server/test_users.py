"""The `/v1/users` routes."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from server import users
from server.bodies import MAX_BODY_BYTES
from tests.server.calling import assert_refused, complete, path, spoken, stored
from tests.support.scripted_turn import CHAT

HISTORY = [
    {"id": "bees", "role": "user", "content": "I keep two hives of bees.", "time": "2024-05-01"},
    {"role": "assistant", "content": "The train to Leeds leaves at noon."},
    {"id": 7, "role": "user", "content": "My sister plays the cello.", "time": 1700000000},
]


def add(http, user, messages=HISTORY):
    return http.post(path(user, "messages"), json={"messages": messages})


def recalled(http, user, query, k=1):
    results = http.get(path(user, "recall"), params={"q": query, "k": k}).json()["results"]
    return [(result["id"], result["content"]) for result in results]


def test_imported_messages_are_recalled_exported_and_erased(http, model, user):
    receipt = add(http, user).json()
    assert (receipt["imported"], receipt["ids"][::2]) == (3, ["bees", "7"])
    assert recalled(http, user, "Who is musical?") == [("7", "My sister plays the cello.")]
    assert spoken(model) == []

    export = http.get(path(user))
    assert export.headers["cache-control"] == "no-store"
    assert http.post(path(f"{user}2", "messages"), content=export.content).is_success
    assert http.delete(path(user)).json() == {"id": user, "deleted": True}
    assert recalled(http, user, "bees") == http.get(path(user)).json()["messages"] == []
    copies = http.get(path(f"{user}2")).json()["messages"]
    for copy, message in zip(copies, export.json()["messages"], strict=True):
        assert copy == message | {"time": pytest.approx(message["time"], abs=1e-5)}


def test_an_id_is_only_text(http, user):
    shapes = ["{}", "{}/messages", "{}%2Fmessages", "{}*", "{}:x", "{{{}}}", "{} é 日?#", "{}\n"]
    names = [shape.format(user) for shape in shapes]
    for name in names:
        assert add(http, name, [{"id": "m", "role": "user", "content": f"Bees {name}"}]).is_success
    for name in names:
        assert http.get(path(name)).json()["user"] == name
        assert recalled(http, name, "bees", k=5) == [("m", f"Bees {name}")]
        assert http.delete(path(name)).is_success
    assert_refused(http.get("/v1/users/%ff"), 400, "id")
    assert_refused(http.get(path("é" * 257)), 400, "id")
    assert http.get(path("é" * 256)).is_success


def test_an_import_may_be_larger_than_other_requests(http, user):
    padded = [{"role": "user", "content": "Hi", "note": "x" * 2 * MAX_BODY_BYTES}]
    assert add(http, user, padded).json()["imported"] == 1
    too_many = [{"role": "user", "content": ""}] * (users.MAX_IMPORTED_MESSAGES + 1)
    assert_refused(add(http, user, too_many), 400, "messages")


@pytest.mark.parametrize(
    ("last", "param"),
    [
        ({"role": "narrator", "content": "Hi"}, "messages[3].role"),
        ({"role": "user", "content": "Hi", "time": "Tuesday"}, "messages[3].time"),
        (HISTORY[0], None),
    ],
)
def test_a_bad_import_stores_nothing(http, user, last, param):
    assert_refused(add(http, user, [*HISTORY, last]), 400, param)
    assert http.get(path(user, "about")).json()["message_count"] == 0


@pytest.mark.parametrize(
    ("route", "param"),
    [("recall", "q"), ("recall?q=a&k=0", "k"), ("recall?q=a&k=x", "k"), ("states?end=soon", "end")],
)
def test_a_bad_query_is_named(http, route, param):
    assert_refused(http.get(f"/v1/users/ada/{route}"), 400, param)


def test_states_are_read_by_time(client, http, user):
    for _ in range(2):
        complete(client, user=user)

    def times(**range_):
        return [s["time"] for s in http.get(path(user, "states"), params=range_).json()["states"]]

    first, second = times()
    between = (first + second) / 2
    assert (times(end=between), times(start=between)) == ([first], [second])
    assert times(start="2001-01-01", end="2002-01-01T00:00:00+02:00") == []
    assert times(start="0001-01-01T00:00:00", end="9999-12-31T23:59:59") == [first, second]


def test_choices_change_one_at_a_time_and_take_effect(client, http, user):
    http.patch(path(user, "choices"), json={"tone": "candid"})
    choices = http.patch(path(user, "choices"), json={"memory": False}).json()
    assert (choices["tone"], choices["memory"]) == ("candid", False)
    assert complete(client, user=user).model_extra["tactful"]["tone"] == "candid"
    assert stored(http, user) == []
    assert_refused(add(http, user), 409)
    assert_refused(http.post(path(user, "facts"), json={"topic": "pet", "value": "cat"}), 409)
    assert_refused(http.patch(path(user, "choices"), json={"memroy": False}), 400, "memroy")


def test_facts_are_added_used_corrected_and_deleted(client, http, model, user):
    fact = http.post(path(user, "facts"), json={"topic": "Name", "value": "Ada"}).json()
    own = path(user, "facts", fact["id"])
    assert_refused(http.delete(path("someone else", "facts", fact["id"])), 404, "fact")
    assert http.patch(own, json={"value": "Zuleika"}).json()["id"] == fact["id"]
    assert [f["value"] for f in http.get(path(user, "facts")).json()["facts"]] == ["Zuleika"]
    complete(client, [{"role": "user", "content": "What is my name?"}], user=user)
    assert "Zuleika" in spoken(model)[-1].prompt
    assert_refused(http.patch(own, json={"value": " "}), 400)
    assert http.delete(own).is_success
    assert_refused(http.patch(own, json={"value": "Ada"}), 404, "fact")


def test_conversations_are_listed_read_and_deleted(client, http, user):
    for name in ("a/b c", "other"):
        complete(client, user=user, extra_body={"tactful": {"conversation": name}})
    listed = http.get(path(user, "conversations")).json()["conversations"]
    assert [each["id"] for each in listed] == ["other", "a/b c"]
    own = path(user, "conversations", "a/b c")
    [turn] = http.get(own).json()["turns"]
    assert (turn["reply"], turn["explanation"]["conversation"]) == (CHAT, "a/b c")
    assert http.delete(own).is_success
    for response in (http.get(own), http.delete(own)):
        assert_refused(response, 404, "conversation")
    assert len(stored(http, user)) == 1


def test_a_turn_that_an_erasure_overtakes_is_a_conflict(client, http, model, user):
    erased = threading.Event()
    model.responder = lambda _: erased.wait(30) and CHAT
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(complete, client, user=user)
        while not (spoken(model) or turn.done()):
            time.sleep(0.01)
        http.delete(path(user))
        erased.set()
        with pytest.raises(openai.ConflictError):
            turn.result()
    assert stored(http, user) == []
