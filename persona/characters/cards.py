"""Character cards, V1 to V3, as JSON or inside a PNG."""

import base64
import io
import re
import struct
from typing import Annotated, Any

from PIL import PngImagePlugin
from pydantic import BaseModel, Field, TypeAdapter, model_validator

from persona.characters.character import LONGEST_LINE, MOST_LINES, Character, CharacterError

_SPECS = ("chara_card_v2", "chara_card_v3")
_CHUNKS = ("ccv3", "chara")
_PNG = b"\x89PNG\r\n\x1a\n"
_CHECKSUM_BYTES = 4
_PICKER_CHARACTERS = 120
_START = re.compile(r"^[ \t]*<start>[ \t]*\n?", re.IGNORECASE | re.MULTILINE)
# V3 puts settings such as "@@depth 4" on the first lines of an entry.
_DECORATORS = re.compile(r"\A\s*(?:@@[^\n]*(?:\n|\Z))+")
_OBJECT = TypeAdapter(dict[str, Any])


class _Part(BaseModel):
    """Other programs add fields of their own, and write null for a field that is empty."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class _Entry(_Part):
    content: str = ""
    keys: list[str] = []
    secondary_keys: list[str] = []
    enabled: bool = True
    selective: bool = False
    constant: bool = False
    case_sensitive: bool = False
    insertion_order: float = 0

    def lore(self) -> dict[str, Any] | None:
        keys = [key for key in self.keys if key.strip()]
        if not self.enabled or not (keys or self.constant):
            return None
        return {
            "content": _DECORATORS.sub("", self.content),
            "keys": keys,
            "secondary_keys": [k for k in self.secondary_keys if self.selective and k.strip()],
            "constant": self.constant,
            "case_sensitive": self.case_sensitive,
        }


class _Book(_Part):
    entries: list[_Entry] = []


class _Extensions(_Part):
    tactful: dict[str, Any] = {}


class _Card(_Part):
    """`creator_notes` is left out, so that it cannot reach a prompt."""

    name: str
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    mes_example: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    character_book: Annotated[_Book, Field(default_factory=_Book)]
    extensions: Annotated[_Extensions, Field(default_factory=_Extensions)]


def from_json(text: str) -> dict[str, Any]:
    """The fields of a `Character`."""
    document = _OBJECT.validate_json(text)
    if _in_our_own_form(document):
        return document
    spec = document.get("spec")
    if spec is not None and str(spec).lower() not in _SPECS:
        raise CharacterError(f"spec: {spec!r:.40} is not known. Export a V1, V2 or V3 card.")
    if spec and not isinstance(document.get("data"), dict):
        raise CharacterError("data: a V2 or V3 card keeps its fields here. Export it again.")
    card = _Card.model_validate(document["data"] if spec else document)
    entries = sorted(card.character_book.entries, key=lambda entry: entry.insertion_order)
    dialogue = _START.sub("", _unix(card.mes_example))
    personality = card.personality.strip() and f"Personality: {card.personality.strip()}"
    return {
        "name": card.name,
        "nickname": card.nickname,
        "description": _one_line(card.description.strip() or card.personality),
        "background": _unix(f"{card.description.strip()}\n{personality}"),
        "scenario": _unix(card.scenario),
        "greeting": _unix(card.first_mes),
        "dialogue": dialogue,
        "examples": _lines_of(card.name, dialogue),
        "system_prompt": _unix(card.system_prompt),
        "post_history_instructions": _unix(card.post_history_instructions),
        "lore": [lore for entry in entries if (lore := entry.lore())],
        **card.extensions.tactful,
    }


def in_png(image: bytes) -> str:
    """The card's JSON. Chunks are walked, as the card may follow the pixels: none is decoded."""
    if not image.startswith(_PNG):
        raise CharacterError("it is not a PNG image. Download the card again, as PNG or JSON.")
    file = io.BytesIO(image[len(_PNG) :])
    chunks, found = PngImagePlugin.ChunkStream(file), {}
    try:
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind == b"tEXt":
                key, _, text = file.read(length).partition(b"\0")
                found[key.decode("latin-1").lower()] = text
            file.seek(start + length + _CHECKSUM_BYTES)
    except (SyntaxError, struct.error):
        raise CharacterError("the image is damaged or cut short. Download it again.") from None
    for name in _CHUNKS:
        if name in found:
            try:
                # Some programs leave out the padding, and too much does no harm.
                return base64.b64decode(found[name] + b"==").decode("utf-8-sig")
            except ValueError:
                raise CharacterError(f"{name}: it is not base64 text. Export it again.") from None
    raise CharacterError(
        "the image holds no card (no chara or ccv3 text). Image editors and chat programs strip "
        "it: use the original file."
    )


def _in_our_own_form(document: dict[str, Any]) -> bool:
    """A TOML file's fields, written as JSON. As a V1 card, it would lose most of them."""
    ours, cards = Character.model_fields.keys() - {"id"}, {"spec", *_Card.model_fields}
    return bool(document.keys() & (ours - cards)) and not document.keys() & (cards - ours)


def _lines_of(name: str, dialogue: str) -> list[str]:
    speaker = rf"(?:\{{\{{char\}}\}}|<bot>|<char>|{re.escape(name.strip())})"
    lines = re.findall(rf"^[ \t]*{speaker}:[ \t]*(\S.*)", dialogue, re.IGNORECASE | re.MULTILINE)
    return [line[:LONGEST_LINE] for line in lines[:MOST_LINES]]


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PICKER_CHARACTERS else f"{line[: _PICKER_CHARACTERS - 1]}…"


def _unix(text: str) -> str:
    return "\n".join(text.splitlines())
