"""The operator's file."""

import re
from pathlib import Path

import pytest

from server.bots.incoming import Channel, SetupError
from server.bots.rules import load_rules

CHARACTERS = ("tactful", "tutor", "reviewer")
DOCS = Path(__file__).parents[3] / "docs" / "bots.md"


def load(tmp_path, text, platform="slack"):
    (path := tmp_path / "bots.toml").write_bytes(text.encode())
    return load_rules(path, platform, CHARACTERS)


@pytest.mark.parametrize("platform", ["slack", "discord"])
def test_the_documented_example_loads_however_it_was_saved(tmp_path, platform):
    example = re.search(r"```toml\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.S)[1]
    rules = load(tmp_path, example, platform)
    assert rules.channels
    assert load(tmp_path, "\ufeff" + example.replace("\n", "\r\n"), platform) == rules


def test_letter_case_and_bare_numbers_are_taken(tmp_path):
    text = (
        '[slack.channels.c12]\ncharacter = "Tutor"\ntone = "Gentle"\n[discord.allow]\nusers = [12]'
    )
    rules, channel = load(tmp_path, text), Channel("slack", "T1", "C12")
    assert (rules.character_in(channel), rules.tone_in(channel)) == ("tutor", "gentle")
    assert rules.allow.users is None
    assert load(tmp_path, text, "discord").allow.users == {"12"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[allow]\nusers = []", r"allow must stand under \[slack\]"),
        ("[slack.allow]\nuser = []", "slack.allow.user: There is no such setting"),
        ('[slack.allow]\nusers = "U12"', "slack.allow.users: Input should be a valid list"),
        ('[slack.allow]\nchannels = ["#general"]', "'#general' is not an id"),
        ("[slack.channels.dev]", "slack.channels.dev: 'dev' is not an id"),
        ('[slack]\ncharacter = "pirate"', "no character 'pirate'. Use one of: tactful"),
        ('[slack]\ntone = "rude"', "slack.tone: Input should be 'candid'"),
        ("[slack]\nmessages_per_minute = 0", "messages_per_minute: Input should be greater"),
        ("[slack", "is not TOML"),
        ("[Slack]", "Slack must be in lower case"),
        ("", r"no \[slack\] or \[discord\] table"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(SetupError, match=cause):
        load(tmp_path, text)
