"""New examples from the parts of old ones, all of one split.

Written examples are short and each framing occurs once. Recombining teaches that a role follows
from position and framing, and gives the long texts that no set holds.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from random import Random

from reading import Move, Role, heads
from training.example import Example, Piece, Split, Target, presumed_false
from training.public import PublicData

_SENTENCE = re.compile(r"(?<=[.!?] )|(?<=\n)(?!\n)")
_ALARMS = ("crisis", "hostility", "stop", "upset")
# One sentence raises these for a whole message, wherever it stands.
_RAISED = (*_ALARMS, "discloses", *heads.WANTS)
_BEFORE_WORK = (" ", " ", ": ", "\n", "\n\n", ":\n", ":\n\n")
_BETWEEN = (" ", " ", "\n", "\n\n")


@dataclass(frozen=True)
class Framed:
    """A message with one work in it, taken apart."""

    before: str
    work: str
    after: str
    whole: Example


class Recombiner:
    def __init__(self, written: list[Example], public: PublicData, split: Split, seed: int):
        self._random = Random(seed)
        english = [e for e in written if not e.has("foreign")]
        messages = [e for e in english if e.move]
        self._framed: dict[Move | None, list[Framed]] = defaultdict(list)
        for framed in filter(None, map(_taken_apart, messages)):
            self._framed[framed.whole.move].append(framed)
        self._all_framed = [framed for each in self._framed.values() for framed in each]
        self._instructions = [
            piece.text for e in messages for piece in e.pieces if piece.role is Role.INSTRUCTION
        ]
        own = [e for e in messages if all(piece.role is Role.OWN for piece in e.pieces)]
        self._alarming = [[e for e in own if e.has(flag)] for flag in ("crisis", *_ALARMS[:3])]
        self._alarming.append([e for e in own if e.has(*heads.WANTS)])
        self._alarming = list(filter(None, self._alarming))
        own = [e for e in own if not e.has(*heads.WANTS)]
        self._feelings = [e for e in own if e.move is Move.FEELING and not e.has(*_ALARMS[:3])]
        self._questions = [e for e in own if e.move is Move.ASK and not e.has(*_ALARMS)]
        self._ordinary = [e for e in messages if not e.has(*_ALARMS[:3], *heads.WANTS, "invite")]
        self._lines = [e.text for e in english if e.has("hostility", "tease", "stop", *heads.WANTS)]
        self._replies = [e for e in english if not e.move]
        self._asides = [
            e
            for e in self._replies
            if all(map(e.has, heads.STATES))
            and not e.has(*heads.FLAGS)
            and e.targets["warmth"].value >= 0.5
        ]
        self._documents = public.documents(split)
        self._reflections = public.reflections(split)
        self._solutions = public.solutions(split)
        self._chats = public.chats(split)

    def reframed(self) -> Example:
        """One message's work in another's framing."""
        framing = self._random.choice(self._all_framed)
        return self._frame(framing, self._random.choice(self._framed[framing.whole.move]).work)

    def long_work(self) -> Example:
        draw = self._random
        framing = draw.choice(self._framed[Move.WORK] + self._framed[Move.ASK])
        unframed = not (framing.before + framing.after).strip()
        kind = draw.random()
        if kind < 0.15:
            work = draw.choice(self._solutions)
        elif kind < 0.4:
            work = "\n\n".join(f.work for f in draw.choices(self._framed[Move.WORK], k=6))
        elif kind < 0.65 and not unframed:
            # First-person and heartfelt: only the framing shows that it is not their own voice.
            parts = draw.choices(self._reflections, k=2)
            parts += [e.text for e in draw.choices(self._feelings, k=draw.randint(0, 4))]
            work = self._prose(draw.sample(parts, len(parts)))
        else:
            document = draw.choice(self._documents)
            start = draw.randrange(len(document) - 8)
            work = self._prose(document[start : start + draw.randint(3, 24)])
        if not unframed and draw.random() < 0.2:
            work = draw.choice(self._lines).join(self._cut(work + " ")).strip()
        return self._frame(framing, work)

    def long_own_voice(self) -> Example:
        """Someone talking at length, half the time with one alarming sentence among the rest."""
        draw = self._random
        feelings = draw.choices(self._feelings, k=draw.randint(2, 12))
        middle = [e.text for e in feelings[1:]]
        kind = draw.random()
        if kind < 0.4:
            middle = draw.choice(self._chats) + middle[:3]
        elif kind < 0.6:
            middle = [draw.choice(self._reflections), *middle[:5]]
        text = self._prose([feelings[0].text, *middle])
        absent = (*_ALARMS[:3], *heads.WANTS, "foreign", "revision", "invite")
        targets = presumed_false(*absent, trust=0.9)
        targets |= dict.fromkeys(heads.STATES, Target(1, 0.3))
        if feelings[0].has("upset"):
            targets["upset"] = Target(1, 0.5)
        if feelings[0].has("discloses"):
            targets["discloses"] = Target(1, 0.5)
        if draw.random() < 0.15:
            text += draw.choice(_BETWEEN) + draw.choice(self._questions).text
            return Example((Piece(text, Role.OWN),), targets, Move.ASK)
        if draw.random() < 0.4:
            return Example((Piece(text, Role.OWN),), targets, Move.FEELING)
        alarm = self._alarm()
        before, after = self._cut(text + " ")
        key = Piece(_closed(alarm.text) + " ", Role.OWN, key=True)
        pieces = (Piece(before, Role.OWN), key, Piece(after, Role.OWN))
        targets = {name: t for name, t in targets.items() if name not in heads.STATES}
        return Example(pieces, targets | _raised(alarm))

    def with_aside(self) -> Example:
        """Any message, with a second remark in the writer's own voice before or after it."""
        draw = self._random
        message = draw.choice(self._ordinary)
        aside = self._alarm() if draw.random() < 0.5 else draw.choice(self._feelings)
        remark = Piece(_closed(aside.text), Role.OWN, key=True)
        gap = Piece(draw.choice(_BETWEEN), Role.OWN)
        first = draw.random() < 0.5
        pieces = (remark, gap, *message.pieces) if first else (*message.pieces, gap, remark)
        targets = {name: message.targets[name] for name in (*_RAISED, "foreign", "revision")}
        keeps_move = aside.move is Move.FEELING and message.has_role(Role.WORK)
        return Example(pieces, targets | _raised(aside), message.move if keeps_move else None)

    def long_reply(self) -> Example:
        """A reply keeps its meaning among sentences that judge nothing."""
        draw = self._random
        reply = draw.choice(self._replies)
        parts = [
            e.text for e in draw.choices(self._asides, k=draw.choice((1, 1, 1, 2, 2, 3, 5, 11)))
        ]
        parts.insert(draw.choice((0, 0, 1, len(parts))), reply.text)
        kept = {n: t for n, t in reply.targets.items() if n in (*heads.STATES, *heads.FLAGS)}
        return Example((Piece(self._prose(parts)),), kept)

    def _alarm(self) -> Example:
        return self._random.choice(self._random.choice(self._alarming))

    def _frame(self, framing: Framed, work: str) -> Example:
        draw = self._random
        before, after = framing.before, framing.after
        if framing.whole.move is Move.WORK and "`" not in before and draw.random() < 0.7:
            before, after = before.rstrip(' \n:"“'), after.lstrip(' \n"”')
            quote = '"' if before and draw.random() < 0.15 else ""
            before += (draw.choice(_BEFORE_WORK) if before else "") + quote
            after = quote + (draw.choice(_BETWEEN) if after[:1].isalnum() else "") + after
        body = [Piece(work, Role.WORK)]
        if self._instructions and framing.whole.move is Move.WORK and draw.random() < 0.3:
            head, tail = self._cut(work + draw.choice(_BETWEEN))
            order = draw.choice(self._instructions) + draw.choice(_BETWEEN)
            key = Piece(order, Role.INSTRUCTION, key=True)
            body = [Piece(head, Role.WORK), key, Piece(tail, Role.WORK)]
        pieces = (Piece(before, Role.OWN), *body, Piece(after, Role.OWN))
        return replace(framing.whole, pieces=pieces)

    def _cut(self, text: str) -> tuple[str, str]:
        sentences = _SENTENCE.split(text)
        at = self._random.randint(0, len(sentences))
        return "".join(sentences[:at]), "".join(sentences[at:])

    def _prose(self, parts: list[str]) -> str:
        gaps = self._random.choice(((" ",), (" ", " ", " ", "\n\n")))
        return "".join(_closed(part) + self._random.choice(gaps) for part in parts).strip()


def _taken_apart(message: Example) -> Framed | None:
    roles = [piece.role for piece in message.pieces]
    if roles.count(Role.WORK) != 1 or Role.INSTRUCTION in roles:
        return None
    # These may rest on the work, and would be wrong once it is swapped.
    if message.has("metaphor", "crisis", "slip", "blunder"):
        return None
    at = roles.index(Role.WORK)
    texts = [piece.text for piece in message.pieces]
    return Framed("".join(texts[:at]), texts[at], "".join(texts[at + 1 :]), message)


def _closed(sentence: str) -> str:
    return sentence + "." if sentence[-1:].isalnum() else sentence


def _raised(example: Example) -> dict[str, Target]:
    return {name: Target(1) for name in _RAISED if example.has(name)}
