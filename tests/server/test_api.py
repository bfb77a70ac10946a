"""The API, through OpenAI's own client, over real sockets, with a real agent and Redis."""

import json
import threading
import time
from contextlib import closing
from http.client import HTTPConnection

import openai
import pytest

from server import bodies, completions, ranking
from server.chat_body import MAX_MESSAGES
from server.chat_request import ChatRequest
from tests.server.calling import ASK, COMPLETIONS, assert_refused, complete, spoken, stored
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import CHAT

AUDIO = {"type": "input_audio", "input_audio": {"data": "", "format": "wav"}}
FILE = {"type": "image_url", "image_url": {"url": "file:///picture.png"}}
CHOICE = {
    "message": "Is my poem good?",
    "candidates": [
        "This poem is excellent, and I love its last line.",
        "I don't think this poem works yet.",
    ],
}


def test_the_models_are_the_characters(client, model):
    assert {"tactful", "tutor", "reviewer", "friend"} <= {each.id for each in client.models.list()}
    name = client.models.retrieve("tutor").model_extra["name"]
    completion = client.chat.completions.create(model="tutor", messages=ASK)
    assert completion.model == completion.model_extra["tactful"]["character"] == "tutor"
    assert name in spoken(model)[-1].prompt
    with pytest.raises(openai.NotFoundError, match="tutor"):
        client.models.retrieve("a/b")


@pytest.mark.parametrize("identity", ["user", "safety_identifier"])
def test_a_turn_is_answered_explained_and_stored(client, http, user, identity):
    completion = complete(client, **{identity: user}, temperature=0.2, n=1, tools=[], stop=None)
    [choice] = completion.choices
    explanation = completion.model_extra["tactful"]
    [chosen] = [candidate for candidate in explanation["candidates"] if candidate["chosen"]]
    assert choice.message.content.startswith(chosen["text"])
    assert (choice.finish_reason, explanation["tone"]) == ("stop", "gentle")
    assert explanation["ignored"] == ["temperature"]
    assert completion.usage.total_tokens > completion.usage.completion_tokens > 0
    assert [turn["reply"] for turn in stored(http, user)] == [choice.message.content]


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
    assert "I have a parrot." in spoken(model)[-1].prompt


def test_a_stream_ends_with_the_explanation_and_then_the_usage(client, http, user):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, finishing, last = complete(client, user=user, **options)
    assert chunks[0].choices[0].delta.role == "assistant"
    text = "".join(chunk.choices[0].delta.content for chunk in chunks)
    assert [turn["reply"] for turn in stored(http, user)] == [text]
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
    client, model, http, user, stream, failure, status
):
    model.responder = lambda _: failure
    with pytest.raises(openai.APIStatusError) as raised:
        complete(client, user=user, stream=stream)
    assert raised.value.status_code == status
    assert raised.value.response.headers.get("retry-after") == failure.headers.get("retry-after")
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"
    assert stored(http, user) == []


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_while_waiting_stops_the_model(http, model, user, stream):
    asked = threading.Event()
    model.responder = lambda _: asked.set() or Reply(delay=60)
    turn = {"model": "tactful", "messages": ASK, "user": user, "stream": stream}
    with closing(HTTPConnection(http.base_url.host, http.base_url.port)) as connection:
        connection.request("POST", COMPLETIONS, json.dumps(turn))
        assert asked.wait(30)
    assert spoken(model)[0].hung_up.wait(10)
    assert stored(http, user) == []


def test_hanging_up_in_mid_reply_stops_the_model(client, model, http, user):
    model.responder = lambda _: Reply(f"{CHAT} Call reverse and", hang_after=100)
    with complete(client, user=user, stream=True) as chunks:
        assert any(chunk.choices[0].delta.content for chunk in chunks)
    assert all(request.hung_up.wait(10) for request in spoken(model))
    assert stored(http, user) == []


def test_choose_keeps_the_order_and_calls_no_model(http, model):
    for verdict, chosen in ((1, [False, True]), (3, [True, False])):
        candidates = http.post("/v1/choose", json=CHOICE | {"verdict": verdict}).json()[
            "candidates"
        ]
        assert [candidate["text"] for candidate in candidates] == CHOICE["candidates"]
        assert [candidate["chosen"] for candidate in candidates] == chosen
    assert spoken(model) == []


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"n": 2}, "n"),
        ({"logprobs": True}, "logprobs"),
        ({"functions": [{"name": "f"}]}, "functions"),
        ({"tools": [{"type": "function"}]}, "tools[0].function"),
        ({"tool_choice": "required"}, "tool_choice"),
        ({"response_format": {"type": "yaml"}}, "response_format.type"),
        (
            {"response_format": {"type": "json_object"}, "tactful": {"verdict": 0}},
            "tactful.verdict",
        ),
        ({"tactful": {"regenerate": True}}, "tactful.regenerate"),
        ({"tactful": {"conversation": "c"}}, "user"),
        ({"messages": [{"role": "user", "content": "a" * 200_001}]}, "messages[0]"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"user": "u" * 257}, "user"),
        ({"messages": []}, "messages"),
        ({"messages": ASK * (MAX_MESSAGES + 1)}, "messages"),
        ({"messages": [{"role": "user", "content": " "}]}, "messages"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "messages"),
        ({"messages": [*ASK, {"role": "assistant", "content": "Hi"}]}, "messages"),
        ({"messages": [{"role": "tool", "content": "Hi"}]}, "messages[0]"),
        ({"messages": [{"role": "user", "content": [AUDIO]}]}, "messages[0].content[0]"),
        (
            {"messages": [{"role": "user", "content": [FILE]}]},
            "messages[0].content[0].image_url.url",
        ),
        ({"messages": [{"role": "user", "content": [3]}]}, "messages[0].content[0]"),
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
    assert spoken(model) == []


@pytest.mark.parametrize(
    ("candidates", "param"),
    [
        ([], "candidates"),
        (["a"] * (ranking.MAX_CANDIDATES + 1), "candidates"),
        (["a", " "], "candidates[1]"),
        (["a" * (ranking.MAX_CANDIDATE_CHARACTERS + 1)], "candidates[0]"),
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


def test_without_redis_it_is_not_healthy(serve, tmp_path):
    with serve(redis_url=f"unix://{tmp_path}/none.sock") as http:
        assert_refused(http.get("/healthz"), 503)
        turn = {"model": "tactful", "messages": ASK, "user": "ada"}
        assert_refused(http.post(COMPLETIONS, json=turn), 503)
        assert http.post("/v1/read", json={"texts": ["Hello"]}).is_success


def test_a_bug_is_logged_without_the_message(http, monkeypatch, caplog):
    monkeypatch.setattr(ChatRequest, "turn", lambda asked: int(repr(asked)))
    assert_refused(http.post(COMPLETIONS, json={"model": "tactful", "messages": ASK}), 500)
    assert "ValueError" in caplog.text
    assert "reverse a list" not in caplog.text


def test_read_gives_one_reading_a_text_and_calls_no_model(http, model):
    texts = ["This is superb, thank you!", "You are a worthless idiot.", ""]
    praise, abuse, _ = http.post("/v1/read", json={"texts": texts}).json()["readings"]
    assert praise["implied"] > 2 and praise["valence"] > abuse["valence"]
    assert praise["hostility"] < 0.5 < abuse["hostility"]
    assert spoken(model) == []
    too_many = {"texts": ["a"] * (ranking.MAX_TEXTS + 1)}
    assert_refused(http.post("/v1/read", json=too_many), 400, "texts")


def test_many_texts_keep_their_order_and_too_much_text_is_refused(http):
    texts = ["Lovely, thank you!", "I hate this.", "It is Tuesday."] * 6
    readings = http.post("/v1/read", json={"texts": texts}).json()["readings"]
    assert readings == readings[:3] * 6 != readings[:1] * 18
    half = "a" * (ranking.MAX_READ_CHARACTERS // 2)
    assert_refused(http.post("/v1/read", json={"texts": [half, half, "a"]}), 413)
    assert_refused(http.post("/v1/choose", json=CHOICE | {"message": half * 2}), 413)
