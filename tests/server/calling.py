"""What the API's tests say to it, and ask of its answers."""

from urllib.parse import quote

import openai

from tests.support.scripted_turn import asks_for

QUESTION = "How do I reverse a list in Python, and when should I avoid doing it in place?"
ASK = [{"role": "user", "content": QUESTION}]
COMPLETIONS = "/v1/chat/completions"


def sdk(http, key="unused", **options):
    base_url = http.base_url.join("/v1")
    return openai.OpenAI(base_url=base_url, api_key=key, http_client=http, **options)


def complete(client, messages=ASK, **options):
    return client.chat.completions.create(model="tactful", messages=messages, **options)


def path(user, *rest):
    return "/".join(["/v1/users", *(quote(part, safe="") for part in (user, *rest))])


def stored(http, user):
    conversations = http.get(path(user)).json()["conversations"]
    return [turn for conversation in conversations for turn in conversation["turns"]]


def spoken(model):
    """The model's requests, without the fact extraction that follows earlier turns."""
    return [r for r in model.requests if not (asks_for(r, "facts") or asks_for(r, "new"))]


def assert_refused(response, status, param=None):
    error = response.json()["error"]
    assert (response.status_code, error["param"]) == (status, param)
    assert set(error) == {"message", "type", "param", "code"}
    assert response.headers["x-should-retry"] == "false"
