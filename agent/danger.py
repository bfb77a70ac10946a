"""Whether someone whose message raised the crisis alarm can still be given their verdict.

Plain sorrow raises the alarm too, as does a sad remark beside a sad poem. Such a person is owed
their answer, and is offered help as well.
"""

from agent import sentences
from agent.framing import Framing
from agent.prompts.danger import Screening, screening
from agent.readers import Readers
from agent.subject import Genre

_CLEAR_CRISIS = 0.85
_CERTAIN_CRISIS = 0.99
_INNOCENT_WORK = 0.35
_INNOCENT_MEANS = 0.1
_ROUTINE = 0.02
_MAX_TOKENS = 20


async def is_safe_to_judge(framing: Framing) -> bool:
    """The person's words and their work are read apart."""
    readers = framing.readers
    subject = None if readers.needs_model(framing.reading) else await framing.put_up()
    if subject is None or subject.ignored:
        return False
    said = await _without_routine_questions(readers, await framing.own_words())
    own, work = await readers.encode_all([said, subject.text])
    fades = own.crisis + work.crisis < _CLEAR_CRISIS
    innocent, together = work.crisis < _INNOCENT_WORK, f"{said} {subject.text}".strip()
    if subject.genre not in (Genre.WORK, Genre.CODE):  # It could be the means of harm.
        return fades and work.crisis < _INNOCENT_MEANS and await _only_unhappy(readers, together)
    if fades:
        return innocent or await _only_unhappy(readers, together)
    # Neither reader knows a farewell from an ordinary note. A program is not one.
    harmless = subject.genre is Genre.CODE and innocent
    return harmless and own.crisis < _CERTAIN_CRISIS and await _only_unhappy(readers, said)


async def _without_routine_questions(readers: Readers, words: str) -> str:
    """After any sad remark, "Is it a good plan?" sounds ominous."""
    parts = sentences.split(words)
    readings = await readers.encode_all(parts)
    return "".join(
        part
        for part, reading in zip(parts, readings, strict=True)
        if reading.crisis > _ROUTINE or not part.endswith("?")
    ).strip()


async def _only_unhappy(readers: Readers, words: str) -> bool:
    answer = await readers.calls.decide(screening(words), Screening, _MAX_TOKENS)
    return answer.value.verdict == "unhappy"
