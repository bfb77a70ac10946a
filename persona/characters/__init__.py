"""Who Tactful can be: the shipped characters, and an operator's TOML files and cards."""

from persona.characters.character import AN_AI, Character, CharacterError, Lore, Traits
from persona.characters.files import DEFAULT, background, load_characters

__all__ = [
    "AN_AI",
    "DEFAULT",
    "Character",
    "CharacterError",
    "Lore",
    "Traits",
    "background",
    "load_characters",
]
