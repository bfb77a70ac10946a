"""Characters from the package and from an operator's folder."""

import difflib
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from persona.affect import Temperament
from persona.characters import cards
from persona.characters.character import Character, CharacterError, Lore, Traits

DEFAULT = "tactful"
MOST_FILES = 200
LARGEST_MEGABYTES = {".toml": 2, ".json": 20, ".png": 20}
"""A card may hold pictures."""

_HERE = Path(__file__).parent
_SHIPPED = (DEFAULT, "tutor", "reviewer", "friend")
_LONGEST_ID = 64
_OTHER_CARDS = (".charx", ".yaml", ".yml")
_TABLES: dict[str | int, Any] = {"traits": Traits, "temperament": Temperament, "lore": Lore}
_IN_A_CARD = {
    "background": "description and personality",
    "greeting": "first_mes",
    "dialogue": "mes_example",
    "lore": "character_book",
}


def load_characters(folder: Path | None) -> dict[str, Character]:
    """By id, the default first. A file in `folder` replaces a shipped character of the same id."""
    paths = {name: _HERE / f"{name}.toml" for name in _SHIPPED} | (_files(folder) if folder else {})
    return {name: _load(name, path) for name, path in paths.items()}


def background() -> list[list[str]]:
    """The lines of each of the fixed others from whom a character should stand out."""
    return list(tomllib.loads((_HERE / "background.toml").read_text("utf-8")).values())


def _files(folder: Path) -> dict[str, Path]:
    try:
        visible = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise CharacterError(
            f"{folder}: {error.strerror}. Give a folder of .toml, .json or .png characters."
        ) from None
    paths = [path for path in visible if path.suffix.lower() in LARGEST_MEGABYTES]
    for path in visible:
        kind, hidden = path.suffix.lower(), Path(path.stem).suffix.lower()
        if kind == ".txt" and hidden in LARGEST_MEGABYTES:
            raise CharacterError(f"{path}: an editor added .txt. Rename it to {path.stem}.")
        if kind in _OTHER_CARDS:
            raise CharacterError(f"{path}: {kind} is not read. Export it as JSON or PNG.")
    if len(paths) > MOST_FILES:
        raise CharacterError(f"{folder} holds {len(paths)} characters. Keep {MOST_FILES} at most.")
    found: dict[str, Path] = {}
    for path in paths:
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", path.stem).casefold())
        name = "-".join(words)[:_LONGEST_ID]
        if not name:
            raise CharacterError(f"{path}: the id is the file's name. Give it a letter or a digit.")
        if name in found:
            raise CharacterError(f"{found[name]} and {path} both have the id {name}. Rename one.")
        found[name] = path
    return found


def _load(name: str, path: Path) -> Character:
    try:
        fields = _fields(path)
        if fields.get("id", name) != name:
            raise CharacterError("id: it comes from the file's name. Rename the file instead.")
        character = Character.model_validate({**fields, "id": name})
    except ValidationError as error:
        problem = " ".join(_explained(each, path) for each in error.errors()[:3])
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text. Save it as UTF-8."
    except tomllib.TOMLDecodeError as error:
        problem = f"it is not valid TOML. {error}."
    except RecursionError:
        problem = "it is nested too deeply to be a character."
    except OSError as error:
        problem = f"{error.strerror}."
    except CharacterError as error:
        problem = str(error)
    else:
        return character.model_copy(update={"description": character.expand(character.description)})
    raise CharacterError(f"{path}: {problem}")


def _fields(path: Path) -> dict[str, Any]:
    kind = path.suffix.lower()
    if not path.is_file():
        raise CharacterError("it is not a file. Move it out of the folder.")
    if path.stat().st_size > LARGEST_MEGABYTES[kind] * 2**20:
        raise CharacterError(f"it is over the limit of {LARGEST_MEGABYTES[kind]} MB. Shrink it.")
    if kind == ".png":
        return cards.from_json(cards.in_png(path.read_bytes()))
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if kind == ".toml" else cards.from_json(text)


def _explained(error: ErrorDetails, path: Path) -> str:
    where = error["loc"]
    names = {} if path.suffix.lower() == ".toml" else _IN_A_CARD
    field = ".".join(names.get(str(part), str(part))[:40] for part in where)
    if error["type"] == "missing":
        return f"{field}: it is missing. Add it."
    if error["type"] == "extra_forbidden":
        table = _TABLES[where[0]] if len(where) > 1 else Character
        known = [name for name in table.model_fields if name != "id"]
        if close := difflib.get_close_matches(str(where[-1]).lower(), known, n=1):
            return f"{field}: there is no such field. Did you mean {close[0]}?"
        if len(where) > 1 and where[-1] in Character.model_fields:
            return f"{field}: it belongs at the top. Move it above the first table."
        return f"{field}: there is no such field. Use one of {', '.join(known)}."
    if error["type"] == "value_error":
        return ": ".join(filter(None, (field, f"{error['ctx']['error']}.")))
    wanted = error["msg"].replace("valid tuple", "list").replace("Tuple", "List")
    return f"{field}: {wanted}." if field else f"it is not a character card. {wanted}."
