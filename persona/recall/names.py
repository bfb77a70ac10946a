"""Clues to what the two speakers are called, which imported history seldom states.

They are indexed as keywords that no text can spell.
"""

import re

from persona.recall.entry import Entry

CAPITALISED = re.compile(r"\b([A-ZÀ-Þ][^\W\d_]{1,30})\b(?:['’]s\b)?")
# "Ada: hello", perhaps after a date in brackets.
_SIGNED = re.compile(r"(?:[\[(][^\])]{1,60}[\])] )?([A-ZÀ-Þ][^\W\d_]{1,30})(?: [A-Z]\w{0,30})?: ")
# "Thanks, Ada!", "Hey Ada," and "Ada, listen".
_ADDRESSED = re.compile(r"(?:, |^(?:\w{1,12} )?)([A-ZÀ-Þ][^\W\d_]{1,30})(?=[,.!?])")


def speaks(name: str) -> str:
    return f"from {name.casefold()}"


def addresses(name: str) -> str:
    return f"to {name.casefold()}"


def addressed(text: str) -> set[str]:
    """The words that are set off as a name is when someone is spoken to."""
    return set(_ADDRESSED.findall(text))


def clues(entry: Entry) -> list[str]:
    signed = _SIGNED.match(entry.content)
    own = [*entry.name.split()[:3], *([signed[1]] if signed else [])]
    return [*map(speaks, own), *map(addresses, addressed(entry.content))]
