"""What goes wrong in production, done to a server with two workers and its embedded Redis."""

import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from urllib.parse import urlsplit

import httpx2
import openai
import psutil
import pytest
import redis
from platformdirs import user_cache_path

from tactful.embedded.redis import embedded_redis
from tests.faults.service import COMPLETIONS, DOG, Responder, Service, greeting
from tests.support.program import environment, eventually, serving
from tests.support.scripted_model import Failure, Reply, ScriptedModel
from tests.support.scripted_turn import CHAT

SECRET = "sk-the-models-key"
WAIT = 120


@contextmanager
def started(folder):
    with ScriptedModel() as model:
        model.responder = Responder()
        env = environment(
            model="openai:scripted",
            base_url=model.url,
            model_api_key=SECRET,
            model_timeout=3,
            data_dir=folder,
            log_level="debug",
        )
        with (
            serving("--workers", "2", cwd=folder, env=env | {"OPENAI_LOG": "debug"}) as served,
            embedded_redis(data_dir=folder, cache_dir=user_cache_path("tactful")) as url,
            redis.from_url(url) as store,
            httpx2.Client(base_url=served.url, timeout=WAIT, trust_env=False) as http,
        ):
            yield Service(served, model, store, http)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """Gives the shared server, or a new one if a test has stopped that."""
    services = []
    with ExitStack() as stack:

        def current():
            if not services or services[-1].served.process.poll() is not None:
                services.append(stack.enter_context(started(tmp_path_factory.mktemp("faults"))))
            return services[-1]

        yield current


@pytest.fixture
def service(running):
    service = running()
    service.model.requests.clear()
    yield service
    log = service.served.log
    assert not [word for word in ("greeting", "Biscuit", "user-", "hear", SECRET) if word in log]
    assert not [record for record in service.served.records if "exception" in record]
    assert "Unexpected" not in log


@pytest.fixture
def user(service):
    """Someone with a turn already stored, which no fault may disturb."""
    user = service.user()
    user.succeeds(greeting("zero"))
    return user


@pytest.fixture
def pool():
    with ThreadPoolExecutor(50) as pool:
        yield pool


def redis_process(service):
    return psutil.Process(service.redis.info("server")["process_id"])


def test_fifty_turns_at_once_over_two_workers(service, user, pool):
    workers, logged = service.served.workers, len(service.served.records)
    answered = service.metric("tactful_turns_total", outcome="answered")
    connections = [each for worker in workers for each in service.connect_to(worker, 25)]
    turns = [pool.submit(user.succeeds, greeting(n), over=c) for n, c in enumerate(connections)]
    usage = [turn.result()["usage"] for turn in turns]

    stored = user.stored()
    assert sorted(stored) == sorted(user.answered) and len(stored) == 51
    for (_, earlier, _), (_, message, _) in pairwise(stored):
        # Each was written knowing the one that is stored before it.
        for draft in service.drafts_for(message):
            assert draft.messages[-3]["content"] == earlier
    lines = [record for record in service.served.records[logged:] if record["message"] == "turn"]
    assert sorted(line["pid"] for line in lines) == sorted([w.pid for w in workers] * 25)
    assert sum(line["prompt_tokens"] for line in lines) == sum(u["prompt_tokens"] for u in usage)
    assert service.metric("tactful_turns_total", outcome="answered") == answered + 50
    user.answered = stored
    user.check()


def test_waiting_turns_are_taken_in_the_order_that_they_came(service, user, pool):
    first, second = (service.connect_to(worker, 3) for worker in service.served.workers)
    alternating = [each for pair in zip(first, second, strict=True) for each in pair]
    turns = []
    with service.holding(greeting(0)):
        for number, connection in enumerate(alternating):
            turns.append(pool.submit(user.succeeds, greeting(number), over=connection))
            eventually(lambda: user.in_line() == len(turns))
        assert service.metric("tactful_turns_in_flight") == 6
        service.user().succeeds(greeting("nine"))  # Nobody else has to wait.
    assert all(turn.result() for turn in turns)
    assert [message for _, message, _ in user.stored()[1:]] == [greeting(n) for n in range(6)]
    user.answered.sort(key=user.stored().index)
    user.check()


def test_a_worker_killed_mid_turn(service, user, pool):
    doomed, survivor = service.served.workers
    [to_doomed], [to_survivor] = service.connect_to(doomed), service.connect_to(survivor)
    answered = service.metric("tactful_turns_total", outcome="answered")
    with service.holding(greeting(1)) as asked:
        lost = pool.submit(user.say, greeting(1), key="first", over=to_doomed)
        assert asked.wait(WAIT)
        behind = pool.submit(user.succeeds, greeting(2), over=to_survivor)
        eventually(lambda: user.in_line() == 2)
        doomed.kill()
    assert isinstance(lost.exception(), ConnectionError)
    behind.result()

    eventually(lambda: "is ready" in service.served.log)
    [replacement] = set(service.served.workers) - {survivor}
    user.succeeds(greeting(1), key="first", over=service.connect_to(replacement)[0])
    assert service.metric("tactful_turns_in_flight") == 0
    assert service.metric("tactful_turns_total", outcome="answered") == answered + 2
    user.check()


def test_redis_killed_mid_turn_comes_back_and_costs_no_turn(service, user, pool):
    with service.holding(greeting(1)) as asked:
        first = pool.submit(user.succeeds, greeting(1))
        assert asked.wait(WAIT)
        second = pool.submit(user.succeeds, greeting(2))
        eventually(lambda: user.in_line() == 2)
        killed = redis_process(service)
        killed.kill()
    assert first.result() and second.result()
    assert redis_process(service) != killed
    assert [message for _, message, _ in user.stored()[1:]] == [greeting(1), greeting(2)]
    user.answered.sort(key=user.stored().index)
    user.check()


def test_redis_away_for_longer_than_a_turn_waits(service, user, pool):
    server = redis_process(service)
    supervisor = server.parent()
    try:
        with service.holding(greeting(1)) as asked:
            turn = pool.submit(user.fails, greeting(1), key="first")
            assert asked.wait(WAIT)
            supervisor.suspend()
            server.kill()
            eventually(lambda: service.http.get("/healthz").status_code == 503)
        assert turn.result() == user.fails(greeting(2)) == (503, "store_unavailable")
    finally:
        supervisor.resume()
    eventually(lambda: service.http.get("/healthz").status_code == 200)
    user.succeeds(greeting(1), key="first")
    user.check()


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        (Reply(CHAT, hang_after=1), 504, "model_timeout"),
        (Failure(429, headers={"retry-after": "30"}), 429, "model_busy"),
        (Failure(500, f"Cannot answer '{greeting(1)}' with {SECRET}"), 502, "model_error"),
        (Failure(200), 502, "model_error"),
        (Reply(""), 502, "model_error"),
        (Reply("<think>On and on, and never an answer"), 502, "model_error"),
        (Reply(CHAT, drop_after=11), 502, "model_error"),
    ],
    ids=["stalls", "429", "500", "no stream", "empty", "only reasoning", "breaks off"],
)
def test_the_model_failing(service, user, script, status, code):
    failed = service.metric("tactful_turns_total", outcome=code)
    with service.misbehaving(greeting(1), lambda _: script):
        assert user.fails(greeting(1)) == (status, code)
    assert service.metric("tactful_turns_total", outcome=code) == failed + 1
    user.check()


def test_the_model_refusing_once_goes_unnoticed(service, user):
    refusals = [Failure(429, headers={"retry-after": "0.01"})]
    with service.misbehaving(greeting(1), lambda _: refusals and refusals.pop()):
        user.succeeds(greeting(1))
    assert not refusals
    user.check()


def test_the_model_writing_noise_is_stored_as_it_was_answered(service, user):
    with service.misbehaving(greeting(1), lambda _: "\x00\ud83d }{ \x1b[2J \ufffd ]]> " * 5):
        assert user.say(greeting(1))[0] in (200, 502)
    user.check()


def test_a_stream_that_fails_midway_ends_in_an_error_and_stores_nothing(service, user):
    body = user.body(greeting(1), stream=True)
    breaking = Reply(CHAT + " And then some more.", drop_after=16)
    with service.misbehaving(greeting(1), lambda _: breaking):
        stream = service.http.post(COMPLETIONS, json=body).text
    assert "Hello" in stream and "[DONE]" not in stream
    assert "model_error" in stream.split("data: ")[-1]
    user.check()


def test_the_client_hanging_up_mid_stream_stops_the_model(service, user):
    abandoned = service.metric("tactful_turns_total", outcome="abandoned")
    slow = Reply(pieces=[f"{CHAT} And", *[" on"] * 6000], gap=0.1)
    with (
        service.misbehaving(greeting(1), lambda _: slow),
        service.http.stream("POST", COMPLETIONS, json=user.body(greeting(1), stream=True)) as reply,
    ):
        lines = reply.iter_lines()
        assert any("Hello" in line for line in lines)
        assert not all(draft.hung_up.is_set() for draft in service.drafts_for(greeting(1)))
    assert all(draft.hung_up.wait(WAIT) for draft in service.drafts_for(greeting(1)))
    eventually(lambda: service.metric("tactful_turns_in_flight") == 0)
    assert service.metric("tactful_turns_total", outcome="abandoned") == abandoned + 1
    user.check()


def test_a_request_sent_again_to_another_worker_is_answered_once(service, user, pool):
    [one], [other] = (service.connect_to(worker) for worker in service.served.workers)
    with service.holding(greeting(1)) as asked:
        original = pool.submit(user.succeeds, greeting(1), key="once", over=one)
        assert asked.wait(WAIT)
        impatient = pool.submit(user.succeeds, greeting(1), key="once", over=other)
        eventually(lambda: user.in_line() == 2)
    bodies = [original.result(), impatient.result(), user.succeeds(greeting(1), key="once")]
    assert len({body["tactful"]["turn"] for body in bodies}) == 1
    assert [body["usage"]["total_tokens"] > 0 for body in bodies] == [True, False, False]
    user.check()


def test_the_sdk_retrying_a_lost_answer_is_answered_once(service, user):
    class Lossy(httpx2.HTTPTransport):
        lost = threading.Event()

        def handle_request(self, request):
            response = super().handle_request(request)
            if self.lost.is_set():
                return response
            self.lost.set()
            response.read()
            raise httpx2.ReadError("The answer was lost on the way.")

    body = user.body(greeting(1))
    http = httpx2.Client(transport=Lossy(), trust_env=False)
    with openai.OpenAI(base_url=f"{service.served.url}/v1", api_key="-", http_client=http) as sdk:
        answer = sdk.chat.completions.create(extra_body={"tactful": body.pop("tactful")}, **body)
    assert Lossy.lost.is_set()
    turn = answer.model_extra["tactful"]["turn"]
    user.answered.append((turn, greeting(1), answer.choices[0].message.content))
    user.check()


def test_erasure_during_a_turn(service, user, pool):
    neighbour = service.user()
    neighbour.succeeds(greeting(7))
    with service.holding(DOG) as asked:
        writing = pool.submit(user.fails, DOG)
        assert asked.wait(WAIT)
        waiting = pool.submit(user.fails, greeting(2))
        eventually(lambda: user.in_line() == 2)
        service.http.delete(user.path).raise_for_status()
        assert waiting.result() == (409, "withdrawn")
    assert writing.result() == (409, "withdrawn")
    assert user.redis_keys() == set()
    assert user.name not in str(service.redis.zrange("tactful:backlog", 0, -1))
    user.answered.clear()
    user.check()
    neighbour.check()


def test_ctrl_c_finishes_turns_and_a_second_stops_them(service, user, pool):
    served, other = service.served, service.user()
    [one], [two] = (service.connect_to(worker) for worker in served.workers)
    workers = served.workers

    def refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(served.url).port)) != 0

    with service.holding(greeting(2)) as endless_asked:
        endless = pool.submit(other.fails, greeting(2), over=two)
        with service.holding(greeting(1)) as asked:
            finishing = pool.submit(user.succeeds, greeting(1), over=one)
            assert asked.wait(WAIT) and endless_asked.wait(WAIT)
            os.killpg(served.process.pid, signal.SIGINT)
            eventually(refused)
            os.killpg(served.process.pid, signal.SIGTERM)  # As systemd would. It changes nothing.
        finishing.result()
        assert not endless.done()
        os.killpg(served.process.pid, signal.SIGINT)
        assert endless.result() == (503, "shutting_down")
    assert served.process.wait(WAIT) == 0
    assert not any(worker.is_running() for worker in workers)
    assert service.redis.hlen(f"{user.person.prefix}:archive:entries") == 4
    assert not user.in_line() and not other.in_line()
