"""The API, through OpenAI's own client, over real sockets, with a real agent and Redis."""

import asyncio
import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager
from http.client import HTTPConnection

import httpx2
import openai
import pytest
import uvicorn

from agent.explanation import Tone
from persona import Person, Store
from server import bodies, completions
from tactful.listening import listen, reserve
from tactful.wiring import ModelAddress, Services, worker_app
from tests.support.scripted_model import Failure, Reply, ScriptedModel
from tests.support.scripted_turn import CHAT, ScriptedTurn

QUESTION = "How do I reverse a list in Python, and when should I avoid doing it in place?"
ASK = [{"role": "user", "content": QUESTION}]
COMPLETIONS = "/v1/chat/completions"
CHOICE = {
    "message": "Is my poem good?",
    "candidates": [
        "This poem is excellent, and I love its last line.",
        "I don't think this poem works yet.",
    ],
}


@contextmanager
def served(model, redis_url, *, embedded=True):
    address = ModelAddress("openai:scripted", model.url, None, 8192, embedded=embedded)
    app = worker_app(Services(address, 60, redis_url, "", Tone.GENTLE))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with reserve("127.0.0.1", 0) as listener:
        url = listen(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def service(redis_url):
    with ScriptedModel() as model, served(model, redis_url) as url:
        yield model, url


@pytest.fixture
def model(service):
    model, _ = service
    model.requests.clear()
    model.responder = ScriptedTurn()
    return model


@pytest.fixture
def http(service, model):
    with httpx2.Client(base_url=service[1], timeout=60, verify=False, trust_env=False) as client:
        yield client


@pytest.fixture
def client(http):
    return openai.OpenAI(base_url=http.base_url.join("/v1"), api_key="unused", http_client=http)


@pytest.fixture
def user():
    return uuid.uuid4().hex


def complete(client, messages=ASK, **options):
    return client.chat.completions.create(model="tactful", messages=messages, **options)


def stored(redis_url, user):
    async def read():
        person = Person("local", "api", user)
        async with aclosing(Store(redis_url)) as store:
            conversations = await store.conversations(person)
            return [turn for c in conversations for turn in await store.turns(person, c.id)]

    return asyncio.run(read())


def test_the_small_routes(client, http):
    assert [model.id for model in client.models.list()] == ["tactful"]
    assert client.models.retrieve("tactful").id == "tactful"
    assert http.get("/healthz").status_code == 200
    assert COMPLETIONS in http.get("/").text


@pytest.mark.parametrize("identity", ["user", "safety_identifier"])
def test_a_turn_is_answered_explained_and_stored(client, redis_url, user, identity):
    completion = complete(client, **{identity: user}, temperature=0.2, n=1, tools=[], stop=None)
    [choice] = completion.choices
    explanation = completion.model_extra["tactful"]
    [chosen] = [candidate for candidate in explanation["candidates"] if candidate["chosen"]]
    assert choice.message.content.startswith(chosen["text"])
    assert (choice.finish_reason, explanation["tone"]) == ("stop", "gentle")
    assert completion.usage.total_tokens > completion.usage.completion_tokens > 0
    assert [turn.reply for turn in stored(redis_url, user)] == [choice.message.content]


def test_parts_roles_and_options_reach_the_agent(client, model):
    parts = [{"type": "text", "text": "My plan:"}, {"type": "text", "text": "Sell ice by post."}]
    messages = [
        {"role": "developer", "content": [{"type": "text", "text": "You are Captain Quill."}]},
        {"role": "user", "content": "I have a parrot."},
        {"role": "assistant", "content": "Lovely."},
        {"role": "user", "content": parts},
    ]
    options = {"tone": "candid", "verdict": 1, "reason": "It would melt."}
    completion = complete(client, messages, extra_body={"tactful": options})
    explanation = completion.model_extra["tactful"]
    assert (explanation["tone"], explanation["verdict"]["expected"]) == ("candid", 1)
    prompts = "".join(request.prompt for request in model.requests)
    for words in ("Captain Quill", "a parrot", "My plan:\nSell ice by post.", "It would melt."):
        assert words in prompts


def test_a_named_conversation_supplies_its_history(client, model, user):
    options = {"user": user, "extra_body": {"tactful": {"conversation": "pets"}}}
    complete(client, [{"role": "user", "content": "I have a parrot."}], **options)
    complete(client, **options)
    assert "I have a parrot." in model.requests[-1].prompt


def test_a_stream_ends_with_the_explanation_and_then_the_usage(client, redis_url, user):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, finishing, last = complete(client, user=user, **options)
    assert chunks[0].choices[0].delta.role == "assistant"
    text = "".join(chunk.choices[0].delta.content for chunk in chunks)
    assert [turn.reply for turn in stored(redis_url, user)] == [text]
    assert finishing.choices[0].finish_reason == "stop"
    assert finishing.model_extra["tactful"]["candidates"]
    assert last.choices == []
    assert last.usage.total_tokens > 0
    assert all(chunk.choices for chunk in complete(client, stream=True))


def test_a_slow_stream_is_kept_alive_and_a_late_failure_is_raised(client, http, model, monkeypatch):
    monkeypatch.setattr(completions, "KEEP_ALIVE_SECONDS", 0.02)
    model.responder = lambda _: time.sleep(0.1) or Failure(401)
    response = http.post(COMPLETIONS, json={"model": "tactful", "messages": ASK, "stream": True})
    assert "\n: keep-alive\n" in response.text
    with pytest.raises(openai.APIError, match="TACTFUL_MODEL_API_KEY"):
        list(complete(client, stream=True))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("failure", "status"), [(Failure(401), 502), (Failure(429, headers={"retry-after": "9"}), 429)]
)
def test_an_early_failure_has_a_status_and_is_not_retried(
    client, model, redis_url, user, stream, failure, status
):
    model.responder = lambda _: failure
    with pytest.raises(openai.APIStatusError) as raised:
        complete(client, user=user, stream=stream)
    assert raised.value.status_code == status
    assert raised.value.response.headers.get("retry-after") == failure.headers.get("retry-after")
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"
    assert stored(redis_url, user) == []


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_while_waiting_stops_the_model(http, model, redis_url, user, stream):
    asked = threading.Event()
    model.responder = lambda _: asked.set() or Reply(delay=60)
    turn = {"model": "tactful", "messages": ASK, "user": user, "stream": stream}
    with closing(HTTPConnection(http.base_url.host, http.base_url.port)) as connection:
        connection.request("POST", COMPLETIONS, json.dumps(turn))
        assert asked.wait(30)
    assert model.requests[0].hung_up.wait(10)
    assert stored(redis_url, user) == []


def test_hanging_up_in_mid_reply_stops_the_model(client, model, redis_url, user):
    model.responder = lambda _: Reply(f"{CHAT} Call reverse and", hang_after=100)
    with complete(client, user=user, stream=True) as chunks:
        assert any(chunk.choices[0].delta.content for chunk in chunks)
    assert all(request.hung_up.wait(10) for request in model.requests)
    assert stored(redis_url, user) == []


def test_turns_run_side_by_side_on_a_hosted_model(model, redis_url):
    numbers, together = {"101", "202", "303"}, threading.Event()

    def once_all_have_asked(_):
        if all(any(number in request.prompt for request in model.requests) for number in numbers):
            together.set()
        return CHAT if together.wait(20) else Failure(400)

    model.responder = once_all_have_asked
    questions = [[{"role": "user", "content": f"Where is room {n}?"}] for n in numbers]
    with served(model, redis_url, embedded=False) as url, ThreadPoolExecutor() as pool:
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="unused")
        for completion in pool.map(lambda question: complete(client, question), questions):
            assert completion.choices[0].message.content == CHAT


def test_choose_keeps_the_order_and_calls_no_model(http, model):
    for verdict, chosen in ((1, [False, True]), (3, [True, False])):
        candidates = http.post("/v1/choose", json=CHOICE | {"verdict": verdict}).json()[
            "candidates"
        ]
        assert [candidate["text"] for candidate in candidates] == CHOICE["candidates"]
        assert [candidate["chosen"] for candidate in candidates] == chosen
    assert model.requests == []


def assert_refused(response, status, param=None):
    error = response.json()["error"]
    assert (response.status_code, error["param"]) == (status, param)
    assert set(error) == {"message", "type", "param", "code"}
    assert response.headers["x-should-retry"] == "false"


IMAGE = [{"type": "image_url", "image_url": {"url": "data:,"}}]


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"n": 2}, "n"),
        ({"tools": [{"type": "function"}]}, "tools"),
        ({"stop": ["\n"]}, "stop"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"user": "u" * 257}, "user"),
        ({"messages": []}, "messages"),
        ({"messages": ASK * (bodies.MAX_MESSAGES + 1)}, "messages"),
        ({"messages": [{"role": "user", "content": " "}]}, "messages"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "messages"),
        ({"messages": [*ASK, {"role": "assistant", "content": "Hi"}]}, "messages"),
        ({"messages": [{"role": "tool", "content": "Hi"}]}, "messages[0].role"),
        ({"messages": [{"role": "user", "content": IMAGE}]}, "messages[0].content"),
        ({"messages": [{"role": "user", "content": [3]}]}, "messages[0].content"),
        ({"messages": [{"role": "user", "content": "half a pair: \ud83d"}]}, None),
        ({"tactful": {"verdict": float("nan")}}, "tactful.verdict"),
        ({"tactful": {"verdict": 4}}, "tactful.verdict"),
        ({"tactful": {"verdict": True}}, "tactful.verdict"),
        ({"tactful": {"tone": "rude"}}, "tactful.tone"),
        ({"tactful": {"tones": "candid"}}, "tactful.tones"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(http, model, fields, param):
    body = json.dumps({"model": "tactful", "messages": ASK} | fields)
    assert_refused(http.post(COMPLETIONS, content=body), 400, param)
    assert model.requests == []


@pytest.mark.parametrize(
    ("candidates", "param"),
    [
        ([], "candidates"),
        (["a"] * (bodies.MAX_CANDIDATES + 1), "candidates"),
        (["a", " "], "candidates[1]"),
        (["a" * (bodies.MAX_CANDIDATE_CHARACTERS + 1)], "candidates[0]"),
    ],
)
def test_choose_has_limits(http, candidates, param):
    assert_refused(http.post("/v1/choose", json=CHOICE | {"candidates": candidates}), 400, param)


def test_every_other_mistake_has_the_same_shape(http):
    assert_refused(http.post(COMPLETIONS, json={"model": "gpt-4o", "messages": ASK}), 404, "model")
    assert_refused(http.get("/v1/embeddings"), 404)
    assert_refused(http.get(COMPLETIONS), 405)
    assert_refused(http.post(COMPLETIONS, content=b"\xff{"), 400)
    assert_refused(http.post(COMPLETIONS, content=b"[" * 100_000), 400)
    assert_refused(http.post(COMPLETIONS, content=iter([b" " * bodies.MAX_BODY_BYTES, b"{}"])), 413)


def test_a_message_too_long_for_the_model_is_refused(client):
    with pytest.raises(openai.BadRequestError) as raised:
        complete(client, [{"role": "user", "content": "Many words. " * 5000}], stream=True)
    assert raised.value.code == "context_length_exceeded"


def test_only_this_machines_own_pages_and_programs_are_served(http):
    for host in ("rebound.example", "127.0.0.1.example:80"):
        assert_refused(http.get("/v1/models", headers={"host": host}), 403)
    for origin in ("https://page.example", "null", "http://localhost:1"):
        assert_refused(http.post("/v1/choose", json=CHOICE, headers={"origin": origin}), 403)
    for host in ("localhost:8000", "[::1]:8000", "[::1]"):
        assert http.get("/healthz", headers={"host": host, "origin": f"http://{host}"}).is_success


def test_without_redis_it_is_not_healthy(model, tmp_path):
    with served(model, f"unix://{tmp_path}/none.sock") as url:
        assert_refused(httpx2.get(f"{url}/healthz"), 503)
        turn = {"model": "tactful", "messages": ASK, "user": "ada"}
        assert_refused(httpx2.post(url + COMPLETIONS, json=turn, timeout=60), 503)


def test_a_bug_is_logged_without_the_message(http, monkeypatch, caplog):
    monkeypatch.setattr(bodies.ChatBody, "as_request", lambda body, _: int(repr(body)))
    assert_refused(http.post(COMPLETIONS, json={"model": "tactful", "messages": ASK}), 500)
    assert "ValueError" in caplog.text
    assert "reverse a list" not in caplog.text


def test_read_gives_one_reading_a_text_and_calls_no_model(http, model):
    texts = ["This is superb, thank you!", "You are a worthless idiot.", ""]
    praise, abuse, _ = http.post("/v1/read", json={"texts": texts}).json()["readings"]
    assert praise["implied"] > 2 and praise["valence"] > abuse["valence"]
    assert praise["hostility"] < 0.5 < abuse["hostility"]
    assert model.requests == []
    too_many = {"texts": ["a"] * (bodies.MAX_TEXTS + 1)}
    assert_refused(http.post("/v1/read", json=too_many), 400, "texts")
