"""Characters from a folder."""

import tomllib
from pathlib import Path

from persona.characters.character import Character

DEFAULT = "tactful"
_SHIPPED = [
    Path(__file__).with_name(f"{name}.toml") for name in (DEFAULT, "tutor", "reviewer", "friend")
]


def load_characters(folder: Path | None) -> dict[str, Character]:
    paths = [*_SHIPPED, *(sorted(folder.glob("*.toml")) if folder else ())]
    return {p.stem: Character(id=p.stem, **tomllib.loads(p.read_text("utf-8-sig"))) for p in paths}
