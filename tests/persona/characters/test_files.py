import json
import pickle
import tomllib

import pytest

from persona.characters import DEFAULT, CharacterError, load_characters
from persona.characters.files import MOST_FILES

GUIDE = 'name = "Zoë"\ntone = "gentle"\nvoice = """Slow.\nKind."""\n[traits]\nopenness = 0.9\n'


def test_four_distinct_characters_ship_and_can_be_sent_to_a_worker():
    shipped = load_characters(None)
    assert list(shipped) == [DEFAULT, "tutor", "reviewer", "friend"]
    assert [each.tone for each in shipped.values()] == [None, "gentle", "candid", "playful"]
    assert all(each.ai and each.description and each.greeting for each in shipped.values())
    assert pickle.loads(pickle.dumps(shipped)) == shipped


def test_a_folder_adds_and_replaces_and_the_default_stays_first(tmp_path):
    for name in ("A Guide (v2).TOML", "Tactful.toml", "导游.toml", "notes.txt", "._guide.toml"):
        (tmp_path / name).write_text(GUIDE)
    loaded = load_characters(tmp_path)
    assert list(loaded) == [DEFAULT, "tutor", "reviewer", "friend", "a-guide-v2", "导游"]
    assert loaded[DEFAULT].name == "Zoë"
    assert all(name == each.id for name, each in loaded.items())


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + GUIDE, GUIDE.replace("\n", "\r\n"), GUIDE.replace("gentle", "Gentle ") + "\n\n"],
)
def test_a_file_as_editors_save_it_is_the_same_character(tmp_path, saved):
    path = tmp_path / "guide.toml"
    path.write_text(GUIDE)
    clean = load_characters(tmp_path)["guide"]
    path.write_bytes(saved.encode())
    assert load_characters(tmp_path)["guide"] == clean
    assert (clean.name, clean.voice, clean.traits.openness) == ("Zoë", "Slow.\nKind.", 0.9)


FAULTS = {
    "name: it is missing": b"",
    "vioce: .*Did you mean voice": b'name = "A"\nvioce = "x"',
    "traits.opennes: .*Did you mean openness": b'name = "A"\n[traits]\nopennes = 1',
    "traits.tone: .*above the first table": b'name = "A"\n[traits]\ntone = "gentle"',
    "traits.openness: .*less than or equal to 1": b'name = "A"\n[traits]\nopenness = 7',
    "temperament.temper: ": b'name = "A"\n[temperament]\ntemper = nan',
    "tone: .*'candid'": b'name = "A"\ntone = "rude"',
    "facts: .*a list": b'name = "A"\nfacts = "I sing."',
    "facts.0: .*at most 500": b'name = "A"\nfacts = ["' + b"x" * 501 + b'"]',
    "lore.0: .*keys": b'name = "A"\n[[lore]]\ncontent = "x"',
    "lore: .*constant": b'name = "A"\n'
    + (b'[[lore]]\nconstant = true\ncontent = "' + b"x" * 15_000 + b'"\n') * 2,
    "id: .*Rename": b'name = "A"\nid = "b"',
    "not valid TOML.*line 1": b"name = A",
    "Save it as UTF-8": 'name = "Zoë"'.encode("utf-16"),
    "nested|TOML": b"a = " + b"[" * 5_000,
    "limit of 2 MB": b"#" * (2**21 + 1),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_file(tmp_path, message):
    (tmp_path / "guide.toml").write_bytes(FAULTS[message])
    with pytest.raises(CharacterError, match=f"guide.toml: .*({message})"):
        load_characters(tmp_path)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["My Guide.toml", "my-guide.json"], "both have the id my-guide"),
        (["guide.toml.txt"], "Rename it to guide.toml"),
        (["guide.charx"], "Export it as JSON or PNG"),
        (["!!.toml"], "a letter or a digit"),
        ([f"{n}.toml" for n in range(MOST_FILES + 1)], "200 at most"),
    ],
)
def test_a_fault_in_the_folder_is_named(tmp_path, names, message):
    for name in names:
        (tmp_path / name).write_text(GUIDE)
    with pytest.raises(CharacterError, match=message):
        load_characters(tmp_path)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(CharacterError, match="absent: No such file"):
        load_characters(tmp_path / "absent")


def test_our_own_fields_are_kept_when_written_as_json(tmp_path):
    (tmp_path / "a.toml").write_text(GUIDE)
    (tmp_path / "b.json").write_text(json.dumps(tomllib.loads(GUIDE)))
    loaded = load_characters(tmp_path)
    assert loaded["b"].model_copy(update={"id": "a"}) == loaded["a"]
