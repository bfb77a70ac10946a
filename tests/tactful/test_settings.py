import os
from pathlib import Path

import pytest

from tactful.errors import TactfulError
from tactful.settings import load_settings


@pytest.fixture(autouse=True)
def clean_slate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TACTFUL_")]:
        monkeypatch.delenv(name)


def test_the_environment_outranks_the_file_and_empty_means_unset(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("TACTFUL_TONE=gentle\nTACTFUL_MODEL=ollama:a\nOTHER=1\n")
    monkeypatch.setenv("TACTFUL_MODEL", "ollama:b")
    monkeypatch.setenv("TACTFUL_BASE_URL", "")
    settings = load_settings()
    assert (settings.tone, settings.model, settings.base_url) == ("gentle", "ollama:b", None)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TACTFUL_MODEL", "gpt-4o"),
        ("TACTFUL_MODEL", "local:"),
        ("TACTFUL_BASE_URL", "localhost:8080"),
        ("TACTFUL_BASE_URL", "http://me:secret@localhost:99999"),
        ("TACTFUL_MODEL_API_KEY", "secret\n"),
        ("TACTFUL_MODEL_TIMEOUT", "nan"),
        ("TACTFUL_CONTEXT_TOKENS", "12"),
        ("TACTFUL_TONE", "rude"),
        ("TACTFUL_RUBRIC_FILE", "missing.md"),
        ("TACTFUL_API_KEYS", " , "),
        ("TACTFUL_API_KEYS", "secret secret"),
        ("TACTFUL_API_KEYS", "Local=secret"),
        ("TACTFUL_API_KEYS", "secret="),
        ("TACTFUL_API_KEYS", "=secret"),
        ("TACTFUL_API_KEYS", "key:1=secret"),
        ("TACTFUL_API_KEYS", "a=secret,b=secret"),
        ("TACTFUL_ALLOWED_HOSTS", "https://chat.example.org"),
        ("TACTFUL_TRUSTED_PROXIES", "10.0.0.0/8,nginx"),
        ("TACTFUL_USER_RATE", "-1"),
        ("TACTFUL_LOG_LEVEL", "loud"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(TactfulError, match=f"^{name}") as raised:
        load_settings().rubric()
    assert "secret" not in str(raised.value)


def test_no_secret_is_shown_with_the_settings(monkeypatch):
    for name in ("API_KEYS", "WEB_ACCESS_CODE", "MODEL_API_KEY"):
        monkeypatch.setenv(f"TACTFUL_{name}", "hunter2")
    settings = load_settings()
    assert "hunter2" not in repr((settings, settings.access(), settings.access().tenant("hunter2")))


def test_a_model_cannot_be_both_embedded_and_elsewhere(monkeypatch):
    monkeypatch.setenv("TACTFUL_MODEL", "local:model.gguf")
    monkeypatch.setenv("TACTFUL_BASE_URL", "http://localhost:8080/v1")
    with pytest.raises(TactfulError, match="Unset one"):
        load_settings()


CLEAN = "TACTFUL_MODEL=ollama:Llama\nTACTFUL_READER=model\nTACTFUL_DATA_DIR=~/chats\n"
SAVED = {
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a shell script": CLEAN.replace("TACT", "export TACT").replace("~", "$HOME"),
    "spaces and remarks": CLEAN.replace("=", " = ").replace("\n", "  # why\n\n"),
    "quotes": CLEAN.replace("=", '="').replace("\n", '"\n'),
    "letter case": CLEAN.replace("=o", "=O").replace("=m", "=M").replace("TACTFUL", "tactful"),
    "other programs' lines": f"PORT=1\nnot a setting\nMODEL=x\nTACTFUL_WORKERS=2\n{CLEAN}",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_the_file_means_the_same_however_it_was_saved(text):
    Path(".env").write_bytes(text.encode())
    settings = load_settings()
    assert (settings.model, settings.reader) == ("ollama:Llama", "model")
    assert settings.data_dir == Path.home() / "chats"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('TACTFUL_API_KEYS="secret', "close any quote"),
        ("TACTFUL_API_KEYS: secret", "NAME=value"),
        ("set TACTFUL_API_KEYS=secret", "NAME=value"),
        ("TACTFUL_WEB_OPEN", "NAME=value"),
        ("TACTFUL_API_KEY=secret", "Did you mean TACTFUL_API_KEYS"),
        ("TACTFUL_PORT=9000", "TACTFUL_PORT is not a setting"),
        ('TACTFUL_WEB_ACCESS_CODE="$(secret)"', "is not run here"),
        ("TACTFUL_API_KEYS=main=$(secret)", "is not run here"),
        ("TACTFUL_WEB_ACCESS_CODE=“secret”", "curly"),
    ],
)
def test_a_line_that_would_not_do_what_it_says_is_refused(line, cause):
    Path(".env").write_text(f"TACTFUL_TONE=gentle\n\n{line}\n", "utf-8")
    with pytest.raises(TactfulError, match=f"^.env, line 3: .*{cause}") as raised:
        load_settings()
    assert "secret" not in str(raised.value)


def test_a_file_from_powershell_is_refused_and_a_virtual_environment_passed_over():
    Path(".env").write_text(CLEAN, "utf-16")
    with pytest.raises(TactfulError, match="Save it again as UTF-8"):
        load_settings()
    Path(".env").unlink()
    Path(".env").mkdir()
    assert load_settings().model is None


def test_only_a_near_miss_in_the_environment_is_remarked_on(monkeypatch, caplog):
    for name in ("MODLE", "PORT", "REDIS_PORT", "SERVICE_HOST", "API_KEY", "API_KEYS"):
        monkeypatch.setenv(f"TACTFUL_{name}", "secret")
    load_settings()
    assert caplog.messages == [
        "TACTFUL_MODLE is not a setting, and is ignored. Did you mean TACTFUL_MODEL?"
    ]


def test_a_rubric_is_its_text_or_is_refused(monkeypatch):
    monkeypatch.setenv("TACTFUL_RUBRIC_FILE", "rubric")
    Path("rubric").write_text("No clichés.\nRhyme.\n\n", "utf-8-sig", newline="\r\n")
    assert load_settings().rubric() == "No clichés.\nRhyme."
    for text, cause in ((" \n", "is empty"), (r"{\rtf1 Rhyme.}", "as plain text")):
        Path("rubric").write_text(text)
        with pytest.raises(TactfulError, match=cause):
            load_settings().rubric()
