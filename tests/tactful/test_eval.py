"""`tactful eval`, against a scripted model on a real socket."""

import json
import os
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from persona import Person, dossier
from persona.conversations import Turn, Why
from persona.rapport import Rapport
from tactful.cli import app
from tactful.errors import TactfulError
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import CHAT, ScriptedTurn, asks_for

SCENARIOS = [{"id": f"s{n}", "turns": [f"Hello there, {n}.", "How are you?"]} for n in range(5)]
SECRET = "sk-marzipan"


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TACTFUL_")]:
        monkeypatch.delenv(name)
    Path("mine.json").write_text(json.dumps(SCENARIOS))
    return lambda arguments: CliRunner().invoke(app, ["eval", *shlex.split(arguments)])


def written():
    return json.loads(Path("tactful-eval/results.json").read_text())


def test_endpoints_are_compared_and_each_gets_only_its_own_key(evaluate, scripted, monkeypatch):
    monkeypatch.setenv("KIND_KEY", SECRET)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    Path("care.txt").write_text("Be caring.")
    caring = Reply("I'm so sorry, that must be very hard for you.", finish_reason="length")
    scripted.responder = lambda r: caring if r.body["model"] == "kind" else "Noted, in the file."
    targets = f"{scripted.url} {scripted.url},model=kind,key=KIND_KEY,system=care.txt,name=[b]kind"
    ran = evaluate(f"{targets} --scenarios mine.json --require 'empathy>baseline'")
    assert ran.exit_code == 0, ran.exception
    assert "[b]kind" in ran.stdout
    assert "10 of 10 turns" in ran.stderr
    assert "10 of 10 replies were cut off" in ran.stderr
    gap = written()["differences"]["[b]kind"]["empathy"]
    assert gap["paired"]
    assert gap["low"] > 0
    keys = {(r.body["model"], r.headers["authorization"]) for r in scripted.requests}
    assert keys == {("scripted", "Bearer none"), ("kind", f"Bearer {SECRET}")}
    longest = max(scripted.requests, key=lambda request: len(request.messages))
    assert [each["role"] for each in longest.messages] == ["system", "user", "assistant", "user"]
    files = [path for path in Path("tactful-eval").rglob("*") if path.is_file()]
    assert not any(SECRET in path.read_text() for path in files)

    missed = evaluate("tactful-eval/turns.csv --out again --json --require 'words<5'")
    assert missed.exit_code == 3
    assert [check["passed"] for check in json.loads(missed.stdout)["checks"]] == [True, False]
    assert json.loads(missed.stdout)["differences"]["turns/[b]kind"]["empathy"] == gap


def test_a_run_resumes_where_it_failed_and_asks_nothing_twice(evaluate, scripted):
    url = scripted.url.replace("//", f"//me:{SECRET}@")
    command = f"{url},model=m --scenarios mine.json --jobs 1"
    scripted.say("First.", Failure(401, "No."))
    scripted.responder = lambda _: "Fine, thank you."
    failed = evaluate(command)
    assert "Run the same command again" in str(failed.exception)
    assert [each["scenario"] for each in written()["failures"]] == ["s0"]
    assert len(written()["dialogues"]) == 4
    assert SECRET not in failed.output + json.dumps(written())

    def calls(options=""):
        scripted.requests.clear()
        assert evaluate(f"{command} {options}").exit_code == 0
        return len(scripted.requests)

    assert calls() == 1
    assert written()["dialogues"][0]["turns"][0]["reply"] == "First."
    next(Path("tactful-eval/cache").glob("*.json")).write_text('{"format": 1, "ans')
    assert [calls(), calls("--repeats 2"), calls("--fresh")] == [1, 10, 10]


def test_an_endpoint_that_is_down_is_given_up(evaluate, scripted):
    scripted.responder = lambda _: Failure(401, "No.")
    ran = evaluate(f"{scripted.url},model=m --jobs 1")
    assert ran.exit_code == 1
    assert len(scripted.requests) == 3
    assert "Not tried" in ran.stderr


def test_tactful_is_measured_apart_from_real_users(evaluate, scripted, monkeypatch, tmp_path):
    turn = ScriptedTurn()
    scripted.responder = lambda r: {"relation": "agrees"} if asks_for(r, "relation") else turn(r)
    monkeypatch.setenv("TACTFUL_BASE_URL", scripted.url)
    monkeypatch.setenv("TACTFUL_DATA_DIR", str(tmp_path / "real"))
    # Using this store in any way would fail the run.
    monkeypatch.setenv("TACTFUL_REDIS_URL", f"unix://{tmp_path}/real.sock")
    command = "model tactful,character=tutor,tone=Gentle --scenarios mine.json --only s1"
    ran = evaluate(command)
    assert ran.exit_code == 0, ran.exception
    first = written()
    assert first["run"]["targets"]["tactful/tutor/gentle"]["model"] == "openai:scripted"
    assert first["agents"]["tactful/tutor/gentle"]["persona_consistency"]["value"] == 1
    assert 0 < first["agents"]["tactful/tutor/gentle"]["persona_voice"]["value"] < 1
    assert all(CHAT.startswith(t["reply"]) for each in first["dialogues"] for t in each["turns"])
    assert not (tmp_path / "real").exists()

    scripted.requests.clear()
    assert evaluate(command).exit_code == 0
    assert not scripted.requests
    assert written()["dialogues"] == first["dialogues"]


@pytest.fixture
async def exported(store, tmp_path):
    person = Person("test", "eval", str(tmp_path))
    turn = Turn(message="Hello there.", reply=CHAT, character="tactful")
    why = Why(explanation=None, rapport=Rapport())
    changes = await store.conversations.additions(
        person, "c", turn, why, audience="private", replacing=None
    )
    await store.database.run_all(changes)
    (tmp_path / "export.json").write_text((await dossier.export(store, person)).model_dump_json())


def test_an_export_is_measured_as_its_character(exported, evaluate):
    assert evaluate("export.json").exit_code == 0
    [dialogue] = written()["dialogues"]
    assert [turn["reply"] for turn in dialogue["turns"]] == [CHAT]
    assert dialogue["scores"]["persona_voice"] > 0
    assert Path("tactful-eval/report.html").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("absent.jsonl", "no file 'absent.jsonl'"),
        ("tactful tactful", "Two targets are called 'tactful'"),
        ("tactful,temperature=1", "no setting 'temperature'"),
        ("tactful,tone=rude", "candid"),
        ("tactful,character=nobody", "one of: tactful"),
        ("tactful --require model:words<9", "can name: tactful"),
        ("tactful --out mine.json", "Cannot write"),
        ("ftp://localhost/v1", "An endpoint is a URL"),
        (f"URL,model=m,key={SECRET}", "name of an environment variable"),
    ],
)
def test_a_mistake_is_named_before_any_model_is_asked(evaluate, scripted, arguments, problem):
    error = evaluate(arguments.replace("URL", scripted.url)).exception
    assert isinstance(error, TactfulError)
    assert problem in str(error)
    assert SECRET not in str(error)
    assert not scripted.requests
