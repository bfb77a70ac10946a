import base64
import io
import json
import zlib
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from agent.prompts.character import reminder, voice
from persona.characters import CharacterError, load_characters

V1 = {
    "name": "Mirà",
    "description": "{{char}} keeps an inn.\r\nShe knows {{User}} well.",
    "personality": "dry",
    "scenario": "<USER> meets <BOT> at dusk.",
    "first_mes": "Back again, {{user}}?",
    "mes_example": "<START>\n{{user}}: A room?\n{{char}}: Two coins.\n<START>\nMirà: Boots off.",
}
seeded = settings(
    derandomize=True,
    max_examples=80,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def card(version=2, **fields):
    return {"spec": f"chara_card_v{version}", "name": "Old", "data": {**V1, **fields}}


def encoded(document):
    return base64.b64encode(json.dumps(document, ensure_ascii=False).encode()).decode()


def png(**texts):
    info, file = PngImagePlugin.PngInfo(), io.BytesIO()
    for name, text in texts.items():
        info.add_text(name, text)
    Image.new("RGB", (2, 2)).save(file, "PNG", pnginfo=info)
    return file.getvalue()


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        image = isinstance(content, bytes)
        path = tmp_path / ("mira.png" if image else "mira.json")
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if image else text.encode())
        try:
            return load_characters(tmp_path)["mira"]
        finally:
            path.unlink()

    return loaded


def test_a_card_reaches_the_prompt_with_its_macros_expanded(load):
    mira = load(V1)
    prompt = voice(mira, "Sam")
    for part in (
        "Mirà keeps an inn.\nShe knows Sam well.",
        "dry",
        "Sam meets Mirà",
        "Sam: A room?",
    ):
        assert part in prompt
    assert not set("{<") & set(prompt)
    assert mira.greet("Sam") == "Back again, Sam?"
    assert mira.examples == ("Two coins.", "Boots off.")
    assert mira.description == "Mirà keeps an inn. She knows the user well."


def test_every_version_and_container_gives_the_same_character(load):
    text = b"tEXtchara\0" + encoded(V1).encode()
    chunk = (len(text) - 4).to_bytes(4) + text + zlib.crc32(text).to_bytes(4)
    forms = [
        card(2),
        card(3, assets=[{"type": "icon"}], character_book=None, system_prompt=None),
        "\ufeff" + json.dumps(V1, indent=2).replace("\n", "\r\n"),
        png(chara=encoded(V1)),
        png(Chara=encoded(card(2))),
        png(CCV3=encoded(card(3)), chara=encoded({"name": "Loses"})),
        png(chara=encoded({"name": "Loses"}), ccv3=encoded(card(3))),
        png(chara=encoded(V1).rstrip("=")),
        png()[:-12] + chunk + png()[-12:],
    ]
    assert [load(form) for form in forms] == [load(V1)] * len(forms)


def test_creator_notes_and_comments_are_never_shown(load):
    mira = load(card(creator_notes="SECRET", scenario="Dusk.{{// SECRET}}"))
    assert "SECRET" not in voice(mira) + reminder(mira, "SECRET")


def test_a_system_prompt_replaces_the_opening_or_wraps_it(load):
    assert "never flatter" not in voice(load(card(system_prompt="Be {{char}}.")))
    wrapped = voice(load(card(system_prompt="First. {{Original}} Last.")))
    assert wrapped.startswith("First. You are Mirà. You never flatter or make things up. Last.\n")


def test_post_history_instructions_come_with_each_turn(load):
    mira = load(card(3, nickname="Mi", post_history_instructions="{{original}} Stay {{char}}."))
    assert reminder(mira, "Hello") == "Stay Mi."
    assert "Stay" not in voice(mira)


def test_extensions_hold_tactfuls_settings(load):
    own = {"tone": "candid", "facts": ["I keep an inn."], "traits": {"extraversion": 0.1}}
    mira = load(card(extensions={"tactful": own, "other": {"depth": 4}}))
    assert (mira.tone, mira.facts) == ("candid", ("I keep an inn.",))
    assert "reserved, quiet" in voice(mira)


@pytest.mark.parametrize(
    ("message", "lore"),
    [
        ("Hello", ""),
        ("Any DRAGONS? And ale?", "Ale. Dragon."),
        ("A tale for sale", ""),
        ("a rose", ""),
        ("Ask Rose.", "Rose."),
        ("The cellar", ""),
        ("The key to the cellar", "Cellar."),
        ("这里有龙吗", "Dragon."),
        ("I write c++.", "Code."),
    ],
)
def test_a_book_entry_is_called_up_by_its_keys(load, message, lore):
    entries = [
        {"keys": ["dragon", "龙", ""], "content": "Dragon.", "insertion_order": 2},
        {"keys": ["ale"], "content": "@@depth 4\nAle.", "secondary_keys": ["unused"]},
        {"keys": ["Rose"], "content": "Rose.", "case_sensitive": True},
        {"keys": ["cellar"], "content": "Cellar.", "selective": True, "secondary_keys": ["key"]},
        {"keys": ["C++"], "content": "Code.", "case_sensitive": None},
        {"keys": ["hello"], "content": "Off.", "enabled": False},
        {"keys": [], "content": "Unreachable."},
        {"keys": ["hello"], "content": "It is winter.", "constant": True},
    ]
    mira = load(card(character_book={"entries": entries}))
    assert reminder(mira, message) == lore
    assert "It is winter." in voice(mira)


FAULTS = {
    "not a character card.*line 1": "{name: Mira}",
    "not a character card.*object": "[]",
    "not a character card.*recursion": '{"a":' + "[" * 5_000,
    "name: it is missing": {"description": "x"},
    "spec: 'lorebook_v3' is not known": {"spec": "lorebook_v3"},
    "data: ": {"spec": "chara_card_v2"},
    "first_mes: .*at most 20000": card(first_mes="x" * 20_001),
    "character_book.entries.0.keys: ": card(character_book={"entries": [{"keys": 3}]}),
    "tnoe: .*Did you mean tone": card(extensions={"tactful": {"tnoe": "candid"}}),
    "holds no card": png(),
    "not a PNG": b"RIFF....WEBP",
    "cut short": png(chara=encoded(V1))[:80],
    "chara: it is not base64": png(chara="/////"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_file(load, message):
    with pytest.raises(CharacterError, match=rf"mira\.(json|png): .*{message}"):
        load(FAULTS[message])


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["entries", "tactful", "keys", "lore", "x"]), inner)
    ),
    max_leaves=5,
)


@seeded
@given(st.sampled_from([*V1, "character_book", "extensions", "system_prompt"]), values)
def test_any_value_in_any_field_loads_or_is_explained(load, field, value):
    with suppress(CharacterError):
        assert voice(load(card(**{field: value})))


@seeded
@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_image_loads_or_is_explained(load, at, damage):
    image = png(chara=encoded(V1))
    with suppress(CharacterError):
        assert load(image[:at] + damage + image[at + len(damage) :]).name
