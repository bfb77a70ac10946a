"""How often training sees each kind of example."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random

from reading import Role, heads
from training.example import Example
from training.public import PublicData
from training.recombine import Recombiner
from training.written import written

# Examples in every thousand. The written ones decide every turn, so the last stage leans on them.
BROAD = {
    "goemotions": 440, "emobank": 105, "politeness": 55, "isarcasm": 62, "convabuse": 45,
    "empathy": 8, "zhao2025": 3, "small_talk": 20, "written": 190, "reframed": 25,
    "long_work": 12, "long_own_voice": 7, "with_aside": 12, "long_reply": 16,
}  # fmt: skip
FINAL = {
    "goemotions": 330, "emobank": 70, "politeness": 35, "isarcasm": 35, "convabuse": 40,
    "empathy": 5, "zhao2025": 4, "small_talk": 20, "written": 350, "reframed": 38,
    "long_work": 18, "long_own_voice": 12, "with_aside": 18, "long_reply": 25,
}  # fmt: skip


def examples(public: PublicData, shares: Mapping[str, int], seed: int) -> Iterator[Example]:
    """An endless stream from the training split."""
    draw = Random(seed)
    ours = written("train")
    sets = public.labelled("train") | {"small_talk": public.small_talk("train"), "written": ours}
    copies: dict[str, Callable[[Example], float]] = {
        "goemotions": _by_rarity(sets["goemotions"]),
        "written": lambda e: 1.5 if e.has_role(Role.WORK) or e.has("crisis", "stop") else 1,
    }
    streams = {n: _passes(each, copies.get(n, lambda _: 1), draw) for n, each in sets.items()}
    recombiner = Recombiner(ours, public, "train", seed)
    for name in shares.keys() - streams.keys():
        streams[name] = iter(getattr(recombiner, name), None)
    while True:
        for name in draw.choices(list(shares), list(shares.values()), k=1000):
            example = next(streams[name])
            hasty = name in ("written", "reframed", "with_aside") and draw.random() < 0.25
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
