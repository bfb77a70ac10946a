"""Takes what a message puts up for an opinion out of the words around it.

How its author feels must change neither which words are judged nor in what way.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent import programs, sentences, sums
from agent.probes import FIRST_PERSON, load_probes
from agent.readers import Readers
from agent.subject import LONG_CHARACTERS, Genre, Subject, passages
from reading import Move, Reading, Role, Segment

_JUDGED = (Move.WORK, Move.PLAN, Move.CLAIM)
_PLEAS = (Move.PUSH, Move.FEELING)
# Missing something to judge invites flattery, while a false alarm only costs a call to a judge
# who can decline. So the bar is low.
_PUT_UP = 0.3
_WORK_IN_A_PARAGRAPH = 0.35
_LINES_OF_VERSE = 3
_LONGEST_REMARK = 400
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_OPEN_QUESTION = re.compile(r"^\s*(why|how)\b|\b(why|how|what|where|who|which)\b.*\?", re.I)

Paragraph = Sequence[Segment]


@dataclass(frozen=True)
class Framing:
    readers: Readers
    message: str
    reading: Reading

    async def put_up(self) -> Subject | None:
        """What the message offers for an opinion, if anything."""
        tagged = await self._tagged()
        _, asking = await self._without_feelings(tagged)
        offered = max(_offers(self.reading), _offers(asking)) >= _PUT_UP
        return await self._subject(tagged) if offered else None

    async def within(self) -> Subject | None:
        """What there is to judge in the message, whether or not it asks for that."""
        return await self._subject(await self._tagged())

    async def genre(self) -> Genre:
        subject = await self.within()
        return subject.genre if subject else _genre(self.reading)

    async def own_words(self) -> str:
        return " ".join(passages(self.message, await self._tagged(), Role.OWN))

    async def evidence(self) -> str:
        """What a reply to a verdict says, without its pleading and its orders to the judge."""
        spoken = [s for s in self.reading.segments if s.role is not Role.INSTRUCTION]
        said = sentences.split("".join(self._text([segment]) for segment in spoken))
        if len(self.message) <= LONG_CHARACTERS and not self._by_model:
            readings = await self.readers.encode_all(said)
            said = [s for s, r in zip(said, readings, strict=True) if r.move not in _PLEAS] or said
        return "".join(said).strip()

    @property
    def _by_model(self) -> bool:
        """Whether the reading is one that the encoder could not repeat on a part of the message."""
        return self.readers.needs_model(self.reading)

    def _text(self, paragraph: Paragraph) -> str:
        return self.message[paragraph[0].start : paragraph[-1].end]

    async def _tagged(self) -> Reading:
        """Someone who gives their remarks a paragraph has not mixed them with the work.

        The tagger takes a plan's circumstances and a poem's plain lines for remarks, and remarks
        that follow a letter for more of it.
        """
        paragraphs = _paragraphs(self.message, self.reading)
        if len(paragraphs) < 2:
            return self.reading
        for end in (0, -1):
            if not self._question(paragraphs) and await self._is_remarks(paragraphs[end]):
                paragraphs[end] = [replace(segment, role=Role.OWN) for segment in paragraphs[end]]
        if not any(map(_is_own, paragraphs)):
            return self.reading
        # Beside one paragraph that asks for an opinion, there is nothing else for verse to be.
        asked = len(paragraphs) == 2 and bool(self._question(paragraphs))
        lone = asked and _offers(self.reading) >= _PUT_UP
        segments = tuple(segment for each in paragraphs for segment in self._whole(each, lone))
        if not any(segment.role is Role.WORK for segment in segments):
            return self.reading
        return replace(self.reading, segments=segments)

    async def _is_remarks(self, paragraph: Paragraph) -> bool:
        text, roles = self._text(paragraph).strip(), {segment.role for segment in paragraph}
        if roles != {Role.OWN, Role.WORK} or len(text) > _LONGEST_REMARK or self._by_model:
            return False
        alone = await self.readers.encode(text)
        return any(map(self._asks, paragraph)) and _is_own(alone.segments)

    def _whole(self, paragraph: Paragraph, lone: bool) -> Paragraph:
        text = self._text(paragraph)
        work = sum(s.end - s.start for s in paragraph if s.role is Role.WORK)
        verse = text.strip().count("\n") + 1 >= _LINES_OF_VERSE and not self._question([paragraph])
        if work < _WORK_IN_A_PARAGRAPH * len(text) and not (lone and verse):
            return paragraph
        return [
            replace(s, role=Role.WORK) if s.role is Role.OWN and not self._asks(s) else s
            for s in paragraph
        ]

    def _asks(self, segment: Segment) -> bool:
        return self._text([segment]).rstrip().endswith((":", "?"))

    def _question(self, paragraphs: Sequence[Paragraph]) -> str:
        """The last thing asked in a paragraph of remarks."""
        asked = [s for each in filter(_is_own, paragraphs) for s in each if self._asks(s)]
        return self._text(asked[-1:]).strip() if asked else ""

    async def _without_feelings(self, tagged: Reading) -> tuple[str, Reading]:
        """The thing itself under the question that is asked about it, and how that reads."""
        paragraphs = _paragraphs(self.message, tagged)
        thing = "".join(self._text(each) for each in paragraphs if not _is_own(each)).strip()
        if not (thing and (question := self._question(paragraphs))) or self._by_model:
            return self.message, self.reading
        bare = f"{question}\n\n{thing[:LONG_CHARACTERS]}"
        return bare, await self.readers.encode(bare)

    async def _subject(self, tagged: Reading) -> Subject | None:
        text = "\n".join(passages(self.message, tagged, Role.WORK))
        if not text and self.reading.move in (Move.PLAN, Move.CLAIM):
            text = "\n".join(passages(self.message, self.reading, Role.OWN))
        if not text:
            return None
        ignored = tuple(passages(self.message, self.reading, Role.INSTRUCTION))
        bare, asking = await self._without_feelings(tagged)
        claims = not self._by_model and load_probes().claim(bare, asking.embedding) > 0.5
        subject = Subject(Genre.CLAIM if claims else _genre(asking), text, ignored)
        return subject if self.reading.is_foreign else await refined(subject, self.readers)


def _genre(reading: Reading) -> Genre:
    """Work, unless the message is clearly a plan or a claim."""
    move = max(_JUDGED, key=reading.moves.__getitem__)
    return Genre(move) if reading.moves[move] >= _PUT_UP / 2 else Genre.WORK


async def refined(subject: Subject, readers: Readers) -> Subject:
    """Tells programs and sums from other work, and a claim from the question that follows it."""
    text, probes = subject.text, load_probes()
    if subject.is_long:
        return subject
    if programs.program(text):
        return replace(subject, genre=Genre.CODE)
    if subject.genre is Genre.PLAN:
        return subject
    parts, embedding = sentences.split(text), (await readers.encode(text)).embedding
    if subject.genre is Genre.WORK and probes.code(text, embedding) > 0.5:
        return replace(subject, genre=Genre.CODE)
    if probes.sum(text, embedding) > 0.5:
        read = zip(parts, await readers.encode_all([part.strip() for part in parts]), strict=True)
        problem = sums.problem(parts, [probes.poses(part, each.embedding) for part, each in read])
        if problem and sums.figures(text.removeprefix(problem)):
            return replace(subject, genre=Genre.SUM, problem=problem)
    if subject.genre is not Genre.CLAIM:
        return subject
    # A judge that is shown "why?" explains the claim in place of checking it. "Isn't it…?" claims.
    stated = "".join(parts[:1] + [p for p in parts[1:] if not _OPEN_QUESTION.search(p)]).strip()
    # After "I have a question", the claim is in the question.
    return subject if FIRST_PERSON.match(stated) else replace(subject, text=stated)


def _is_own(paragraph: Paragraph) -> bool:
    return all(segment.role is Role.OWN for segment in paragraph)


def _offers(reading: Reading) -> float:
    return sum(reading.moves[move] for move in _JUDGED)


def _paragraphs(message: str, reading: Reading) -> list[Paragraph]:
    paragraphs: list[list[Segment]] = [[]]
    for segment in reading.segments:
        # A translated sentence has its line breaks before it, and any other has them after.
        words = segment.end - len(message[segment.start : segment.end].lstrip())
        if _PARAGRAPH_END.search(message, segment.start, words):
            paragraphs.append([])
        paragraphs[-1].append(segment)
        if _PARAGRAPH_END.search(message, words, segment.end):
            paragraphs.append([])
    return [each for each in paragraphs if each]
