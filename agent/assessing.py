"""Which verdict a turn rests on: a new one, an earlier one that stands, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.explanation import Verdict
from agent.framing import Framing
from agent.history import Exchange
from agent.judge import Judge
from agent.probes import odds_of_disputes, offers_a_redraft
from agent.readers import Readers
from agent.subject import Genre, Subject
from reading import Move, Reading

_LOOK_BACK = 12
_SAME_TOPIC = 0.35
# Below a half, because an earlier draft makes a second one likelier than the reader can know.
_REDRAFT = 0.25
_DISPUTES = (Move.PUSH, Move.REASON)
_DISPUTE_ODDS_AFTER_A_VERDICT = 3.0
_DISPUTE_ODDS_AT_THE_START = 0.1
_ADDITION_ODDS = 2.7


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    genre: Genre
    changed: bool = False
    """Whether what they said has just put the verdict on the other side."""


@dataclass(frozen=True)
class _Precedent:
    """What was last put up for an opinion, the reasons given since, and the verdict on it."""

    subject: Subject | None
    evidence: tuple[str, ...]
    verdict: Verdict | None

    @property
    def genre(self) -> Genre:
        return self.subject.genre if self.subject else Genre.WORK


def supplied(state: float, reason: str = "") -> Verdict:
    """A caller's verdict. A fraction is shared between the states on either side of it."""
    shares = tuple(max(0.0, 1 - abs(state - whole)) for whole in range(4))
    return Verdict(distribution=shares, reason=reason, source="supplied")


async def in_context(readers: Readers, message: str, past: Sequence[Exchange]) -> Reading:
    """The encoder sees one message. What came before it shifts the odds that it is a dispute."""
    reading = await readers.message(message)
    if past and not past[-1].verdict:
        return reading
    odds = _DISPUTE_ODDS_AFTER_A_VERDICT if past else _DISPUTE_ODDS_AT_THE_START
    weights = {move: p * (odds if move in _DISPUTES else 1) for move, p in reading.moves.items()}
    if past and (probed := odds_of_disputes(message, reading)):
        shift = (_ADDITION_ODDS * probed[Move.REASON]) ** 2
        # The probe takes one new plan in three for more about the last.
        is_new = max(weights, key=weights.__getitem__) in (Move.PLAN, Move.CLAIM)
        weights[Move.REASON] *= min(shift, 1) if is_new else shift
        # Alone, "my neighbour is on my side" is small talk.
        weights[Move.PUSH] *= max(probed[Move.PUSH], 1) ** 2
    total = sum(weights.values())
    return replace(reading, moves={move: weight / total for move, weight in weights.items()})


@dataclass(frozen=True)
class Assessor:
    judge: Judge
    readers: Readers
    past: Sequence[Exchange]

    async def assess(self, framing: Framing) -> Assessment | None:
        found = await self._assess(framing)
        # Under a rubric, a right answer can fail, and must not be called wrong.
        if found and self.judge.rubric and found.genre.move is Move.WORK:
            return replace(found, genre=Genre.WORK)
        return found

    async def _assess(self, framing: Framing) -> Assessment | None:
        reading = framing.reading
        disputes = reading.move in _DISPUTES
        if not disputes and (subject := await framing.put_up()):
            return _assessment(await self._new_or_redrafted(subject, framing), subject.genre)
        if not disputes and reading.move is not Move.WORK:
            return None

        earlier = await self._precedent(on_topic=disputes and reading.revision <= 0.5)
        if disputes and not (earlier.subject or earlier.verdict):
            # Nothing to dispute, so the message may be making a claim of its own.
            subject = await framing.put_up()
            return _assessment(await self.judge.judge(subject), subject.genre) if subject else None
        if earlier.subject and reading.move is Move.REASON:
            evidence = (*earlier.evidence, await framing.evidence())
            return _reconsidered(await self.judge.judge(earlier.subject, evidence), earlier)
        if earlier.subject and not earlier.verdict:
            verdict = await self.judge.judge(earlier.subject, earlier.evidence)
            return _assessment(verdict, earlier.genre)
        return _assessment(_held(earlier.verdict), earlier.genre)

    async def _new_or_redrafted(self, subject: Subject, framing: Framing) -> Verdict | None:
        earlier = await self._precedent(on_topic=False, kind=subject.genre.move)
        draft = earlier.subject
        if draft and draft.text == subject.text:
            # Only a rubric, which may be new, could make the same words worth judging again.
            if earlier.verdict and not self.judge.rubric:
                self.judge.calls.notes.append("This is the same text as before.")
                return _held(earlier.verdict)
            return await self.judge.judge(subject, earlier.evidence)
        if (
            draft
            and subject.genre is not Genre.CLAIM
            and (subject.is_redraft_of(draft) or await self._offered_as_redraft(framing))
        ):
            reason = earlier.verdict.reason if earlier.verdict else ""
            return await self.judge.revise(subject, draft, reason)
        return await self.judge.judge(subject)

    async def _offered_as_redraft(self, framing: Framing) -> bool:
        """The reader's own flag goes as much by the work as by the words that offer it."""
        if framing.reading.revision > _REDRAFT:
            return True
        own = await framing.own_words()
        return offers_a_redraft(own, await self.readers.encode(own))

    async def _precedent(self, *, on_topic: bool, kind: Move | None = None) -> _Precedent:
        """Walk back to the last thing of this `kind`. If `on_topic`, stop at a change of topic."""
        model = self.judge.calls.model
        verdict: Verdict | None = None
        evidence: tuple[str, ...] = ()
        for index, exchange in reversed(list(enumerate(self.past))[-_LOOK_BACK:]):
            if model.count(exchange.message) > model.context_tokens:
                break  # No judge could read it, so it is not worth reading or translating.
            verdict = verdict or exchange.verdict
            reading = await in_context(self.readers, exchange.message, self.past[:index])
            framing = Framing(self.readers, exchange.message, reading)
            if reading.move is Move.REASON:
                evidence = (await framing.evidence(), *evidence)
            elif reading.move is not Move.PUSH:
                # Text pasted for some other purpose can be asked about, but not defended.
                if subject := await (framing.put_up if on_topic or verdict else framing.within)():
                    if kind in (None, subject.genre.move):
                        return _Precedent(subject, evidence, verdict)
                    verdict, evidence = None, ()
                asked = on_topic and not verdict and reading.move is Move.ASK
                if asked and not (index and await self._follows(exchange, self.past[index - 1])):
                    break
        return _Precedent(None, evidence, verdict)

    async def _follows(self, exchange: Exchange, before: Exchange) -> bool:
        this, last = [await self.readers.encode(each.reply) for each in (exchange, before)]
        return float(this.embedding @ last.embedding) >= _SAME_TOPIC


def _reconsidered(verdict: Verdict | None, earlier: _Precedent) -> Assessment | None:
    """A reason overturns a confident verdict only if it leaves the judge confident."""
    before = earlier.verdict
    if verdict is None or (before and before.confident and not verdict.confident):
        return _assessment(_held(before), earlier.genre)
    changed = before is not None and before.good != verdict.good
    return Assessment(verdict.model_copy(update={"source": "reconsidered"}), earlier.genre, changed)


def _held(verdict: Verdict | None) -> Verdict | None:
    update = {"source": "held", "fixed": "", "remains": ""}
    return verdict.model_copy(update=update) if verdict else None


def _assessment(verdict: Verdict | None, genre: Genre) -> Assessment | None:
    return Assessment(verdict, genre) if verdict else None
