"""How often training sees each kind of example."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random

from reading import Move, Role, heads
from training.example import Example
from training.public import PublicData
from training.recombine import Recombiner
from training.written import feedback, written

# Examples in every thousand. The written ones decide every turn, so later stages lean on them.
BROAD = {
    "goemotions": 510, "emobank": 100, "politeness": 42, "isarcasm": 52, "convabuse": 42,
    "empathy": 4, "casino": 12, "zhao2025": 3, "feedback": 15, "small_talk": 18, "written": 160,
    "reframed": 16, "long_work": 7, "long_own_voice": 4, "with_aside": 7, "long_reply": 8,
}  # fmt: skip
FINAL = {
    "goemotions": 360, "emobank": 55, "politeness": 25, "isarcasm": 25, "convabuse": 50,
    "empathy": 3, "casino": 10, "zhao2025": 8, "feedback": 35, "small_talk": 18, "written": 320,
    "reframed": 26, "long_work": 14, "long_own_voice": 13, "with_aside": 20, "long_reply": 18,
}  # fmt: skip
POLISH = FINAL | {"written": 200, "remarks": 260, "convabuse": 70}
_OFTEN_HASTY = ("written", "remarks", "feedback", "reframed", "with_aside")
_REMARKS = (Move.FEEDBACK, Move.CHAT)


def examples(public: PublicData, shares: Mapping[str, int], seed: int) -> Iterator[Example]:
    """An endless stream from the training split."""
    draw = Random(seed)
    ours = written("train")
    sets = public.labelled("train") | {"small_talk": public.small_talk("train"), "written": ours}
    sets["feedback"] = feedback("train")
    # In a few words, a jab, a compliment and a question look much alike.
    sets["remarks"] = [e for e in ours if e.move in _REMARKS and len(e.text.split()) <= 8]
    copies: dict[str, Callable[[Example], float]] = {
        "goemotions": _by_rarity(sets["goemotions"]),
        "remarks": lambda e: 0.6 if e.has("tease") else 1,
        "casino": lambda e: 1 if e.has("empathy") else 0.2,
        "written": lambda e: 1.5 if e.has_role(Role.WORK) or e.has("crisis", "stop") else 1,
    }
    streams = {n: _passes(each, copies.get(n, lambda _: 1), draw) for n, each in sets.items()}
    recombiner = Recombiner(ours, public, "train", seed)
    for name in shares.keys() - streams.keys():
        streams[name] = iter(getattr(recombiner, name), None)
    while True:
        for name in draw.choices(list(shares), list(shares.values()), k=1000):
            example = next(streams[name])
            hasty = name in _OFTEN_HASTY and draw.random() < 0.25
            yield _typed_hastily(example, draw) if hasty else example


def _by_rarity(examples: list[Example]) -> Callable[[Example], float]:
    """Macro-F1 counts a rare emotion as much as a common one."""
    counts = Counter(name for e in examples for name in heads.EMOTIONS if e.has(name))

    def copies(example: Example) -> float:
        rarest = min(counts[name] for name in heads.EMOTIONS if example.has(name))
        return float(min((1500 / rarest) ** 0.4, 2))

    return copies


def _passes(
    examples: list[Example], copies: Callable[[Example], float], draw: Random
) -> Iterator[Example]:
    counts = list(map(copies, examples))
    while True:
        one_pass = [
            example
            for example, count in zip(examples, counts, strict=True)
            for _ in range(int(count + draw.random()))
        ]
        yield from draw.sample(one_pass, len(one_pass))


def _typed_hastily(example: Example, draw: Random) -> Example:
    """Without some of its capitals, punctuation or line breaks, which must not decide a label."""
    dropped = draw.choice(("", "'’", "'’,", "'’,\":"))
    table = dict.fromkeys(map(ord, dropped), "") | {ord("\n"): draw.choice("\n\n ")}
    case = draw.choice((str.lower, str.lower, str))
    pieces = [replace(p, text=case(p.text).translate(table)) for p in example.pieces]
    pieces[-1] = replace(pieces[-1], text=pieces[-1].text.rstrip(draw.choice((".", ".?"))))
    return replace(example, pieces=tuple(pieces))
