import os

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
