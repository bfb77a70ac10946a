"""Rates and queues."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from server.admission import Queue
from server.errors import ApiError
from tests.server.calling import complete, sdk, spoken, stored
from tests.support.scripted_turn import CHAT

HELLO = [{"role": "user", "content": "Hello there"}]


@pytest.fixture(scope="module")
def workers(serve):
    limits = {"user_rate": 2, "anonymous_rate": 1, "queue": 2, "api_keys": "one,two"}
    with serve(**limits) as first, serve(**limits) as second:
        yield first, second


def refusal(client, **options):
    with pytest.raises(openai.APIStatusError) as raised:
        complete(client, HELLO, **options)
    assert 1 <= int(raised.value.response.headers["retry-after"]) <= 60
    assert "x-should-retry" not in raised.value.response.headers
    return raised.value.status_code, raised.value.code


def test_a_persons_rate_is_shared_by_workers_and_spares_others(workers, model, user):
    first, second = (sdk(http, "one", max_retries=0) for http in workers)
    complete(first, HELLO, user=user)
    complete(second, HELLO, user=user)
    for options in ({}, {"stream": True}, {"response_format": {"type": "json_object"}}):
        assert refusal(first, user=user, **options) == (429, "rate_limit_exceeded")
    complete(first, HELLO, user=f"not {user}")


def test_callers_with_no_name_are_limited_by_tenant(workers, model):
    one, two = (sdk(workers[0], key, max_retries=0) for key in ("one", "two"))
    complete(one, HELLO)
    assert refusal(one) == (429, "rate_limit_exceeded")
    complete(two, HELLO)


def test_turns_run_side_by_side_until_the_queue_is_full(workers, model, user):
    client, release = sdk(workers[0], "one", max_retries=0), threading.Event()
    model.responder = lambda _: release.wait(30) and CHAT
    rooms = {
        room: [{"role": "user", "content": f"Where is room {room}?"}] for room in ("101", "202")
    }
    with ThreadPoolExecutor() as pool:
        turns = [pool.submit(complete, client, ask, user=user + n) for n, ask in rooms.items()]
        while not all(any(room in request.prompt for request in spoken(model)) for room in rooms):
            assert not any(turn.done() for turn in turns)
            time.sleep(0.01)
        assert refusal(client, user=user) == (503, "overloaded")
        assert workers[0].get("/healthz").is_success
        release.set()
        assert [turn.result().choices[0].message.content for turn in turns] == [CHAT] * 2
    complete(client, HELLO, user=user)


def test_by_default_fifty_turns_at_once_for_one_user_are_all_answered(serve, model, user):
    with serve(embedded=True) as http, ThreadPoolExecutor(50) as pool:
        client = sdk(http, max_retries=0)
        list(pool.map(lambda _: complete(client, HELLO, user=user), range(50)))
        assert len(stored(http, user)) == 50


def test_a_place_is_shared_by_one_caller_and_given_up_after_a_failure():
    queue = Queue(1)
    with pytest.raises(ApiError), queue.place("ada"), queue.place("ada"), queue.place("bo"):
        pass
    with queue.place("bo"), pytest.raises(ApiError), queue.place():
        pass
    unbounded = Queue(0)
    with unbounded.place(), unbounded.place():
        pass
