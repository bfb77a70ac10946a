"""Transcripts and scenarios, as people save them."""

import contextlib
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evaluation import transcripts
from evaluation.dialogue import Exchange
from evaluation.errors import EvaluationError
from evaluation.scenarios import BUILT_IN, load_scenarios
from evaluation.transcripts import read_transcripts

TALK = (Exchange("Hi, café?", '# Yes\n\n"Now"; go'), Exchange("When?", "9"))
OPENAI = [
    {"role": "system", "content": "Be brief."},
    {"role": "assistant", "content": "Welcome!"},
    {"role": "user", "content": [{"type": "text", "text": "Hi, café?"}, {"type": "image_url"}]},
    {"role": "assistant", "content": "# Yes"},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": "42"},
    {"role": "assistant", "content": '"Now"; go'},
    {"role": "User", "content": "When?"},
    {"role": "assistant", "content": 9},
    {"role": "user", "content": "Bye."},
]
SHAREGPT = [
    {"from": who, "value": text}
    for each in TALK
    for who, text in (("human", each.message), ("gpt", each.reply))
]
YES = '"# Yes\n\n""Now""; go"'
FORMS = {
    "openai.jsonl": json.dumps({"id": 7, "messages": OPENAI}) + "\n\n",
    "indented.jsonl": json.dumps({"ID": 7.0, "Messages": OPENAI}, indent=1),
    "sharegpt.json": json.dumps([{"id": "7", "conversations": SHAREGPT}]),
    "flat.jsonl": "\n".join(json.dumps(each | {"conversation_id": 7}) for each in SHAREGPT),
    "long.csv": f'Chats\n\nID,Role,Text\n7,user,"Hi,\xa0cafe\u0301?"\n7,Bot,{YES}\n,,\n'
    "7,USER,When?\n7,assistant,9\n",
    "sorted.csv": f"turn;role;content;chat_id\n2;bot;9;7\n1;bot;{YES};7\n2;user;When?;7\n"
    "1;user;Hi, café?;7\n",
    "wide.tsv": f"Response\tPrompt\tid\n{YES}\tHi, café?\t7\n# a remark\n9\tWhen?\t7\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8", newline="\n"):
        (tmp_path / name).write_text(text, encoding, newline=newline)
        return tmp_path / name

    return save


@pytest.mark.parametrize("saving", [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_conversation(saved, name, saving):
    [dialogue] = read_transcripts(saved(name, FORMS[name], *saving))
    assert (dialogue.scenario, dialogue.exchanges) == ("7", TALK)


def test_repeats_stay_apart_and_unanswered_messages_are_counted(saved):
    text = "scenario,repeat,turn,message,reply\ns,1,1,Hi,One\ns,2,1,Hi,Two\ns,2,2,Well?,\n"
    found = read_transcripts(saved("turns.csv", text))
    assert [(d.scenario, len(d.exchanges), d.unpaired) for d in found] == [("s", 1, 0), ("s", 1, 1)]


def test_unnamed_conversations_are_paired_by_what_the_user_said(saved):
    text = "model,message,reply\na,Hi,One\nb,Hi,Two\nB.,Bye,Three\n"
    one, two, three = read_transcripts(saved("wide.csv", text))
    assert (one.agent, two.agent, three.agent) == ("a", "b", "b")
    assert one.scenario == two.scenario != three.scenario


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.jsonl", '{"messages": []}\n{"messages": [', "not valid JSON.*line 2"),
        ("a.jsonl", '{"messages": []}\n\n{"chat": []}', "line 3: a conversation needs"),
        ("a.json", '[{"messages": [{"role": "Ann", "content": ""}]}]', "item 1, message 1.*'Ann'"),
        ("a.json", '{"messages": [{"role": "user", "body": "Hi"}]}', "no 'content'"),
        ("a.json", '{"messages": [{"role": "user", "content": "Hi"}]}', "followed by an assistant"),
        ("a.json", '{"format": 2, "user": "", "conversations": []}', "not a Tactful export"),
        pytest.param("a.json", "[" * 100_000, "not valid JSON", id="deep"),
        ("a.csv", "\n", "is empty"),
        ("a.csv", "who,what\nuser,Hi\n", "columns role and content"),
        ("a.jsonl", "// chats\n{}", "not valid JSON"),
        ("a.csv", "turn,role,text\n1,user,a\n1,bot,b\n1,user,c\n", "line 4: turn 1 comes twice"),
        ("a.csv", 'message,reply\nHi,"Hello\nBye,Bye\n', "quotes from line 2"),
        ("a.csv", "message,reply\nHi,Hello, you\n", "line 2: 3 cells"),
        ("a.csv", "message,reply,Reply\nHi,a,b\n", "two columns called 'reply'"),
        ("a.csv", "conversation,role,text\n1,user,Hi\n,bot,Yo\n", "line 3: the conversation"),
    ],
)
def test_a_bad_transcript_is_refused_by_place_and_cause(saved, name, text, problem):
    with pytest.raises(EvaluationError, match=problem):
        read_transcripts(saved(name, text))


def test_a_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(transcripts, "MOST_CHARACTERS", 10)
    with pytest.raises(EvaluationError, match="limit of 10"):
        read_transcripts(saved("a.csv", FORMS["long.csv"]))


WORDS = st.sampled_from(
    ["messages", "role", "content", "user", "assistant", "reply", "id", "turn", "turns", "\ud83d"]
)
ANY_JSON = st.recursive(
    WORDS | st.none() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(ANY_JSON)
def test_any_json_is_read_or_refused(saved, value):
    path = saved("any.json", json.dumps(value))
    with contextlib.suppress(EvaluationError):
        assert any(each.exchanges for each in read_transcripts(path))
    with contextlib.suppress(EvaluationError):
        assert all(each.turns for each in load_scenarios([path]))


def test_the_built_in_users_all_differ_and_talk_for_several_turns():
    scenarios = load_scenarios([BUILT_IN])
    moods, personalities = {s.mood for s in scenarios}, {s.personality for s in scenarios}
    assert len(moods) == len(personalities) == len(scenarios) >= 12
    assert min(len(each.turns) for each in scenarios) >= 3


def test_scenarios_may_be_toml_or_json(saved):
    toml = saved("a.toml", '[[Scenario]]\nID = 1\nturns = ["Hi "]\n', "utf-8-sig", "\r\n")
    as_json = saved("a.JSON", '[{"id": "1", "mood": null, "turns": ["Hi"]}]')
    assert load_scenarios([toml]) == load_scenarios([as_json, BUILT_IN], only=["1"])
    with pytest.raises(EvaluationError, match="two scenarios have the id '1'"):
        load_scenarios([toml, as_json])
    with pytest.raises(EvaluationError, match="no scenario '2'"):
        load_scenarios([toml], only=["2"])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no scenarios"),
        ("id = ", "not valid TOML"),
        ('id = "a"\nturn = ["Hi"]', "scenario 1: there is no key 'turn'"),
        ('id = "a"\nturns = "Hi"', "turns: Input should be a valid list"),
        ('id = "a"\nturns = ["Hi", " "]', "turns 2: "),
    ],
)
def test_a_bad_scenario_is_refused_by_place_and_cause(saved, text, problem):
    with pytest.raises(EvaluationError, match=problem):
        load_scenarios([saved("a.toml", text)])
