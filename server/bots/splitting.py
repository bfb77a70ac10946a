"""Cuts Markdown into messages of a size that a platform takes, each of which renders by itself."""

import re
import unicodedata

_FENCE = re.compile(r"^ {0,8}(`{3,8}|~{3,8})([^`\n]{0,30})$", re.MULTILINE)
_CLOSING = 9
"""Room for a line break and the longest fence."""

# From the best place to cut to the worst.
_BOUNDARIES = tuple(
    re.compile(pattern) for pattern in (r"\n\n", r"\n", r"""[.!?…]["”)*]* |[。！？]""", r" ")
)
_JOINERS = "\u200d\u200b"


def size(text: str) -> int:
    """In UTF-16 units, the stricter of the two ways in which characters are counted."""
    return len(text.encode("utf-16-le", "replace")) // 2


def split(text: str, limit: int) -> list[str]:
    """A block of code that has to be cut is closed, and opened again in the next piece."""
    text = text.replace("\r\n", "\n").rstrip()
    pieces: list[str] = []
    start, reopening = 0, ""
    while start < len(text):
        rest = text[start : start + limit + 1]
        if size(closed(reopening + rest)) > limit:
            rest = _first_of(rest, limit - size(reopening) - _CLOSING, reopening)
        start += len(rest)
        piece = reopening + rest
        if rest.strip():
            pieces.append(closed(piece.lstrip("\n").rstrip()))
        fence = _open_fence(piece)
        reopening = f"{fence[0].strip()}\n" if fence else ""
        if fence and (following := _FENCE.match(text, start)) and _closes(following, fence):
            start, reopening = following.end(), ""
    return pieces


def _first_of(text: str, room: int, reopening: str) -> str:
    text = text.encode("utf-16-le", "replace")[: 2 * room].decode("utf-16-le", "ignore")
    least = len(text) // 3
    # A block of code that might fit in the next piece goes there whole.
    fence = _open_fence(reopening + text)
    if fence and (opens := fence.start() - len(reopening)) > least:
        return text[:opens]
    for boundary in _BOUNDARIES:
        if found := list(boundary.finditer(text, least)):
            return text[: found[-1].end()]
    whole = (at for at in range(len(text) - 1, least, -1) if not _joined(text[at - 1], text[at]))
    return text[: next(whole, len(text))]


def _joined(before: str, after: str) -> bool:
    return before in _JOINERS or after in _JOINERS or unicodedata.category(after) in ("Mn", "Sk")


def closed(piece: str) -> str:
    """With its last block of code ended."""
    fence = _open_fence(piece)
    return f"{piece}\n{fence[1]}" if fence else piece


def _open_fence(text: str) -> re.Match[str] | None:
    fence = None
    for line in _FENCE.finditer(text):
        if fence is None:
            fence = line
        elif _closes(line, fence):
            fence = None
    return fence


def _closes(line: re.Match[str], fence: re.Match[str]) -> bool:
    return line[1].startswith(fence[1]) and not line[2].strip()
