"""Lets the encoder read another language, through the language model's translation.

A small model translates far better than it labels: asked for a message's move, SmolLM3-3B is
mostly wrong, while the encoder reads its translations as well as it reads English.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from agent import sentences
from agent.calls import Calls
from agent.prompts import reader as prompts
from reading import Reading, Role, Segment

_LINES_A_CALL = 12
_SPARE_TOKENS_A_LINE = 24
# Framing stands at the ends of a message. If the work starts and stops within this many
# sentences of them, what lies between needs no translation.
_ENDS = 6


async def in_english(calls: Calls, pieces: Sequence[str]) -> list[str]:
    """Each piece translated, keeping the line break or space that came before it."""
    english: list[str] = []
    for start in range(0, len(pieces), _LINES_A_CALL):
        lines = [piece.strip() for piece in pieces[start : start + _LINES_A_CALL]]
        room = sum(2 * calls.model.count(line) + _SPARE_TOKENS_A_LINE for line in lines)
        english += (
            (await calls.decide(*prompts.translation(lines), room)).value.model_dump().values()
        )
    return [
        "\n" * piece.count("\n") + text if "\n" in piece else f" {text}"
        for piece, text in zip(pieces, english, strict=True)
    ]


async def read_translated(
    calls: Calls, text: str, read: Callable[[str], Awaitable[Reading]]
) -> Reading:
    """The translation's reading, with its roles laid over the original sentences."""

    async def translated(some: Sequence[str]) -> tuple[Reading, list[Role]]:
        english = await in_english(calls, some)
        reading = await read("".join(english))
        return reading, [_main_role(reading, *span) for span in _spans(english)]

    pieces = sentences.split(text)
    reading, roles = await translated(pieces[:_ENDS] + pieces[_ENDS:][-_ENDS:])
    if skipped := len(pieces) - len(roles):
        if roles[_ENDS - 1] is roles[_ENDS] is Role.WORK:
            roles[_ENDS:_ENDS] = [Role.WORK] * skipped
        else:
            reading, roles = await translated(pieces)
    segments = (Segment(*span, role) for span, role in zip(_spans(pieces), roles, strict=True))
    return replace(reading, segments=tuple(segments), foreign=1.0)


def _spans(pieces: Sequence[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, pieces), initial=0)))


def _main_role(reading: Reading, start: int, end: int) -> Role:
    covered = Counter({Role.OWN: 0})
    for segment in reading.segments:
        covered[segment.role] += max(min(end, segment.end) - max(start, segment.start), 0)
    return covered.most_common(1)[0][0]
