"""Who Tactful can be: the shipped characters, and an operator's TOML files and cards."""

from persona.characters.character import Character, CharacterError, Lore, Traits
from persona.characters.files import DEFAULT, load_characters

__all__ = ["DEFAULT", "Character", "CharacterError", "Lore", "Traits", "load_characters"]
