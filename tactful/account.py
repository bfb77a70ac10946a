"""Seeing and changing what is held about one person, for the terminal chat and `tactful user`."""

import getpass
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from persona import Choices, Person, Store
from persona.profile import TraitName
from server.bots import holdings
from tactful.errors import TactfulError

_WORDS: dict[str, Any] = {"on": True, "off": False, "auto": None}
_SETTINGS = {
    "memory": "on or off",
    "tone": "candid, balanced, gentle, playful or auto",
    "length": "short, long or auto",
    "teasing": "on, off or auto",
    "big_five": "on or off",
} | dict.fromkeys(get_args(TraitName), "a number from 0 to 1, or auto")


def at_this_terminal() -> Person:
    try:
        return Person("local", "terminal", getpass.getuser())
    except (KeyError, OSError):  # A container may run as a user that has no name.
        return Person("local", "terminal", str(os.getuid()))


@dataclass(frozen=True)
class Account:
    store: Store
    person: Person

    async def set(self, name: str, word: str) -> Choices:
        name, word = name.lower().replace("-", "_"), word.lower()
        if name not in _SETTINGS:
            raise TactfulError(f"There is no choice {name!r}. Use one of: {', '.join(_SETTINGS)}.")
        change = {name: _WORDS.get(word, word)}
        if name not in Choices.model_fields:
            stated = (await self.store.profile(self.person)).choices.traits
            traits: dict[Any, Any] = stated.copy()
            traits[name] = None if word == "auto" else word
            change = {"traits": {k: v for k, v in traits.items() if v is not None}}
        try:
            return await self.store.choose(self.person, Choices(**change))
        except ValidationError:
            raise TactfulError(f"{name} takes {_SETTINGS[name]}.") from None

    async def correct(self, fact: str, value: str) -> str:
        if not (corrected := await self.store.facts.correct(self.person, fact, value)):
            raise _no_such(fact)
        return str(corrected)

    async def forget(self, fact: str) -> None:
        if not await self.store.facts.forget(self.person, fact):
            raise _no_such(fact)

    async def exported(self) -> str:
        return await holdings.export(self.store, self.person)

    async def erase(self) -> int:
        """How many messages there were."""
        count = await self.store.archive.count(self.person)
        await holdings.erase(self.store, self.person)
        return count

    async def export_to(self, path: Path) -> None:
        """Only its owner can read the file, and no file is overwritten."""
        text = await self.exported()
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with os.fdopen(os.open(path, flags, 0o600), "w", encoding="utf-8") as file:
                file.write(f"{text}\n")
        except OSError as error:
            raise TactfulError(f"Cannot write {path}: {error.strerror}.") from None


def _no_such(fact: str) -> TactfulError:
    return TactfulError(f"There is no fact {fact!r}. Its id stands before it in the list of facts.")
