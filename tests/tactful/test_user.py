"""`tactful user`, and the same rights from the terminal chat."""

import json
import os

import pytest
from typer.testing import CliRunner

from persona import Person
from tactful.account import Account
from tactful.cli import app
from tactful.errors import TactfulError
from tactful.history_file import read_history
from tactful.terminal.memory import obey
from tests.support.program import run
from tests.support.scripted_turn import ScriptedTurn


def test_a_person_sees_exports_and_erases_what_is_held(scripted, redis_url, tmp_path, monkeypatch):
    scripted.responder = ScriptedTurn(facts={"dog's name": "Biscuit"})
    monkeypatch.setenv("LOGNAME", f"{tmp_path.name} user")
    settings = {
        "cwd": tmp_path,
        "model": "openai:x",
        "base_url": scripted.url,
        "redis_url": redis_url,
    }
    lines = [
        "I have a beagle and his name is Biscuit.", "/me", "/export mine.json", "/export mine.json",
        "/memory off", "My secret is marzipan.", "What did I just say?", "/erase",
    ]  # fmt: skip
    chat = run("chat", stdin="\n".join(lines), **settings)
    assert "dog's name: Biscuit" in chat.stdout
    assert "File exists" in chat.stderr
    assert "marzipan" in scripted.requests[-1].prompt
    assert "Biscuit" not in scripted.requests[-1].prompt
    assert (tmp_path / "mine.json").stat().st_mode & 0o077 == 0

    def user(*arguments):
        env = {name: None for name in os.environ if name.startswith("TACTFUL_")}
        env["TACTFUL_REDIS_URL"] = redis_url
        return CliRunner(env=env).invoke(app, ["user", *arguments], catch_exceptions=False).stdout

    monkeypatch.chdir(tmp_path)
    exported = json.loads(user("export"))
    assert exported["messages"] == json.loads((tmp_path / "mine.json").read_text())["messages"]
    assert "with 2 messages" in user("erase", "--yes")
    assert "Imported 2" in run("user", "import", "mine.json", **settings).stdout


@pytest.mark.parametrize("off", [True, False])
async def test_erasing_in_the_chat_never_turns_memory_on(store, tmp_path, off):
    account = Account(store, Person("test", "account", str(tmp_path)))
    await account.set("tone", "candid")
    await account.set("memory", "off" if off else "on")
    await obey(account, "/erase", "everything")
    choices = (await store.profile(account.person)).choices
    assert (choices.memory is False, choices.tone) == (off, None)


async def test_choices_are_set_in_words(store, tmp_path):
    account = Account(store, Person("test", "account", str(tmp_path)))
    assert (await account.set("Big-Five", "ON")).big_five
    assert (await account.set("extraversion", "0.2")).traits == {"extraversion": 0.2}
    assert (await account.set("extraversion", "auto")).traits == {}
    for name, word, problem in (
        ("tone", "rude", "candid"),
        ("openness", "7", "0 to 1"),
        ("age", "1", "no choice"),
    ):
        with pytest.raises(TactfulError, match=problem):
            await account.set(name, word)
    with pytest.raises(TactfulError, match="no fact"):
        await account.forget("nothing")


def test_a_history_file_is_read_as_saved_or_refused_by_name(tmp_path):
    file = tmp_path / "history.json"
    message = {"id": 7, "role": "user", "content": "Café", "time": "2026-05-01 12:00"}
    file.write_text(json.dumps({"messages": [message]}, indent=1), "utf-8-sig", newline="\r\n")
    (read,) = read_history(file)
    assert (read.id, read.content, read.time.isoformat()) == (
        "7",
        "Café",
        "2026-05-01T12:00:00+00:00",
    )
    file.write_text(file.read_text("utf-8-sig").replace('"time"', '"timestamp"'))
    assert read_history(file) == [read]
    file.write_text(json.dumps({"messages": [{"role": "user"}]}))
    with pytest.raises(TactfulError, match=r"messages\.0\.content"):
        read_history(file)
