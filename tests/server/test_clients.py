"""The habits of real clients: resending, retrying, Open WebUI's headers and stop strings."""

import openai
import pytest
from langchain_openai import ChatOpenAI

from tests.server.calling import ASK, QUESTION, complete, path, spoken, stored
from tests.support.scripted_turn import CHAT


def said(text):
    return {"role": "user", "content": text}


def test_langchain_invokes_and_streams(http, user):
    chat = ChatOpenAI(model="tactful", base_url=str(http.base_url.join("/v1")), api_key="unused")
    reply = chat.invoke([("system", "You are Quill."), ("user", QUESTION)], user=user)
    assert (reply.content, reply.response_metadata["finish_reason"]) == (CHAT, "stop")
    chunks = list(chat.stream("Hello there", stream_usage=True))
    assert "".join(chunk.content for chunk in chunks) == CHAT
    assert sum(chunk.usage_metadata["total_tokens"] for chunk in chunks if chunk.usage_metadata)
    assert len(stored(http, user)) == 1


def test_resent_history_is_stored_once(client, http, user):
    messages = []
    for text in ("Hello there", "What is a tuple?", "And a set?"):
        messages.append(said(text))
        messages.append(complete(client, messages, user=user).choices[0].message.model_dump())
    [conversation] = http.get(path(user)).json()["conversations"]
    assert [turn["message"] for turn in conversation["turns"]] == [
        message["content"] for message in messages[::2]
    ]


def test_a_stored_conversations_last_reply_can_be_written_again(client, http, model, user):
    complete(client, user=user, extra_body={"tactful": {"conversation": "c"}})
    model.responder = lambda _: "Call its reverse method, unless others share the list."
    options = {"tactful": {"conversation": "c", "regenerate": True}}
    again = complete(client, user=user, extra_body=options).choices[0].message.content
    assert [turn["reply"] for turn in stored(http, user)] == [again] != [CHAT]


@pytest.mark.parametrize(
    ("first", "second", "turns"),
    [
        ({"idempotency-key": "k"}, {"idempotency-key": "k"}, 1),
        ({"idempotency-key": "k"}, {"idempotency-key": "other"}, 2),
        ({}, {"x-stainless-retry-count": "10"}, 1),
        ({}, {"x-stainless-retry-count": "0"}, 2),
    ],
)
def test_a_repeated_request_is_answered_once(client, http, user, first, second, turns):
    replies = [complete(client, user=user, extra_headers=each) for each in (first, second)]
    assert len({reply.model_extra["tactful"]["turn"] for reply in replies}) == turns
    assert len(stored(http, user)) == turns


def test_a_key_cannot_be_used_for_another_request(client, user):
    options = {"user": user, "extra_headers": {"idempotency-key": "k"}}
    complete(client, **options)
    with pytest.raises(openai.BadRequestError, match="idempotency"):
        complete(client, [said("Something else")], **options)


def test_open_webui_is_known_by_its_headers(client, http, model, user):
    headers = {"X-OpenWebUI-User-Id": user, "X-OpenWebUI-Chat-Id": "chat-1"}
    for _ in range(2):  # The second is its "regenerate".
        complete(client, [said("What is a zeppelin?")], extra_headers=headers)
    assert len(http.get(path(user, "conversations", "chat-1")).json()["turns"]) == 1

    complete(client, extra_headers=headers)  # The first message, edited.
    assert said("What is a zeppelin?") not in spoken(model)[-1].messages

    task = [said("### Task:\nGenerate a concise title for this chat.")]
    model.responder = lambda _: '{"title": "Lists"}'
    title = complete(client, task, extra_headers=headers)
    assert title.choices[0].message.content == '{"title": "Lists"}'
    assert title.model_extra["tactful"]["reason"] == "task"
    assert spoken(model)[-1].messages == task
    assert len(stored(http, user)) == 2


def test_open_webuis_temporary_and_nameless_chats_are_not_kept(client, http, user):
    temporary = {"X-OpenWebUI-User-Id": user, "X-OpenWebUI-Chat-Id": "local:socket"}
    for headers in (temporary, {"X-OpenWebUI-Chat-Id": "chat-1"}):
        assert complete(client, extra_headers=headers).model_extra["tactful"]["turn"] is None
    assert stored(http, user) == []


def test_a_system_messages_documents_reach_the_judge(client, model):
    system = {"role": "system", "content": "Shop policy: returns are taken for 14 days."}
    claim = said("Returns are accepted for 90 days. That is correct, isn't it?")
    assert complete(client, [system, claim]).model_extra["tactful"]["verdict"]
    judge = next(request for request in spoken(model) if request.schema)
    assert "14 days" in judge.prompt


def test_usage_adds_up_every_call(client, model):
    poem = said(
        "What do you think of my poem?\n\nMy love is like a star,\nI love you near and far."
    )
    usage = complete(client, [poem]).usage
    sizes = [len(request.prompt.split()) for request in spoken(model)]
    assert len(sizes) > 1
    assert usage.prompt_tokens > max(sizes)


def test_a_reply_ends_at_a_stop(client):
    before = CHAT.partition(" What is")[0]
    assert complete(client, ASK, stop=" What is").choices[0].message.content == before
    chunks = complete(client, ASK, stop=["never", " What is"], stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == before


def test_a_chat_of_several_people_is_told_nothing_private(client, http, user):
    http.post(path(user, "facts"), json={"topic": "birthday", "value": "in May"}).raise_for_status()
    group = [{**said("Hello!"), "name": "Bo"}, {**said("When is my birthday?"), "name": "Al"}]
    facts = [
        complete(client, messages, user=user).model_extra["tactful"]["memory"]["facts"]
        for messages in (group[1:], group)
    ]
    assert facts == [["birthday: in May"], []]
