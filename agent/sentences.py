"""Where a sentence ends, in text that may still be arriving."""

import re

LONGEST = 400
"""A sentence with no end is cut here, so that it can be checked and sent."""

_END = re.compile(
    r"[.!?…][*_]*(?=\s)"  # The space shows that this is not 3.14 or a.b().
    r"""|[.!?…]["'”’»)]+(?=\s+[^\sa-z])"""  # A sentence may go on after a quotation.
    r"|[。！？][”」』）]*(?=[^”」』）])"
    r"|\S(?=[^\S\n]*\n)"
)
_LIST_NUMBER = re.compile(r"[\s#*]*\d+\.")
_FENCE = re.compile(r"^[ \t]*```+[^`\n]*$", re.MULTILINE)


def end_of_first(text: str) -> int | None:
    """Where the first sentence or line ends, or None if that is not yet known."""
    for end in _END.finditer(text, 0, LONGEST + 1):
        sentence = text[: end.end()]
        ends_line = text[end.end() :].lstrip(" \t\r").startswith("\n")
        if ends_line or not (_LIST_NUMBER.fullmatch(sentence) or _inside_quotes(sentence)):
            return end.end()
    if len(text) <= LONGEST:
        return None
    return space if (space := text.rfind(" ", 0, LONGEST)) > 0 else LONGEST


def split(text: str) -> list[str]:
    """Pieces that join to give the text. Each keeps the space that comes before it."""
    pieces, start = [], 0
    while start < len(text):
        end = start + (end_of_first(text[start : start + LONGEST + 1]) or len(text))
        pieces.append(text[start:end])
        start = end
    return pieces


def fences(text: str) -> int:
    """How many lines open or close a block of code."""
    return len(_FENCE.findall(text))


def _inside_quotes(text: str) -> bool:
    return text.count('"') % 2 == 1 or text.count("“") > text.count("”")
