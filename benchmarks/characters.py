"""How well replies are matched to a persona, and how often a contradiction is caught.

python -m benchmarks.characters DATA_DIR [tuning]    no language model
python -m benchmarks.characters model [tuning]       contradictions, with the language model
"""

import asyncio
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from agent.calls import Calls
from agent.perception import Perception
from benchmarks.figures import ratio, share, show
from benchmarks.running import CASES, cases, rows, run
from persona.characters import Character, load_characters
from pragmatics.core import Array
from reading import Reader, Reading
from tactful.wiring import Wiring

CANDIDATES = 20
TUNING, TEST = slice(400), slice(700, None)
# Chosen on the tuning dialogues: each earlier turn counts half as much as the next.
FADING, CONTEXT_WEIGHT, FIT_WEIGHT = 0.5, 5.0, 1.0

Dialogue = dict[str, Any]


class PersonaChat:
    """Each true reply is hidden among replies by the same side in other personas' dialogues."""

    def __init__(self, dialogues: Sequence[Dialogue], reader: Reader) -> None:
        self._dialogues = dialogues
        self._perception = Perception(reader, {})
        self._read = cache(lambda text: reader.read([text])[0])
        self._dice = np.random.default_rng(0)

    def own_replies(self, index: int) -> Iterator[dict[str, Array]]:
        own, other = (
            Character(id="self", name="Self", facts=self._dialogues[i]["persona"])
            for i in (index, self._dice.choice(self._strangers(index)))
        )
        for texts, readings, context in self._choices(index, "self"):
            persona = self._perception.sounds_like(own, texts, readings)
            yield {
                "Persona term alone": persona,
                "Context alone": context,
                "Context and persona term": context + persona,
                "Context and someone else's persona": context
                + self._perception.sounds_like(other, texts, readings),
            }

    def partners_replies(self, index: int) -> Iterator[dict[str, Array]]:
        choices = list(self._choices(index, "partner"))
        every = [reading for _, readings, _ in choices for reading in readings]
        fits = self._perception.fits(self._dialogues[index]["persona"], every)
        for (_, _, context), fit in zip(choices, fits.reshape(-1, CANDIDATES), strict=True):
            yield {
                "Fit alone": fit,
                "Context alone": context,
                "Context and fit": context + FIT_WEIGHT * fit,
            }

    def _choices(self, index: int, side: str) -> Iterator[tuple[list[str], list[Reading], Array]]:
        others = (turn for i in self._strangers(index) for turn in self._dialogues[i]["turns"])
        pool = [text for speaker, text in others if speaker == side]
        (_, first), *turns = self._dialogues[index]["turns"]
        history = self._read(first).embedding
        for speaker, text in turns:
            if speaker == side:
                drawn = self._dice.choice(len(pool), CANDIDATES - 1, replace=False)
                texts = [text, *(pool[i] for i in drawn)]
                readings = [self._read(each) for each in texts]
                cosines = [each.embedding @ history / np.linalg.norm(history) for each in readings]
                yield texts, readings, CONTEXT_WEIGHT * np.array(cosines)
            history = FADING * history + self._read(text).embedding

    def _strangers(self, index: int) -> list[int]:
        facts = set(self._dialogues[index]["persona"])
        return [i for i, each in enumerate(self._dialogues) if facts.isdisjoint(each["persona"])]


def table(title: str, dialogues: Sequence[Sequence[dict[str, Array]]]) -> Iterator[Sequence[str]]:
    """Hits at 1 of 20. The intervals resample whole dialogues, the same ones for every row."""
    turns = np.array([len(each) for each in dialogues])
    hits = {
        name: np.array([sum(_hit(turn[name]) for turn in each) for each in dialogues])
        for name in dialogues[0][0]
    }
    yield f"{title}, {turns.sum():,} turns", "True reply first", "Gain over context"
    for name, counts in hits.items():
        gain = f"{ratio(counts - hits['Context alone'], turns):+.3f}" if " and " in name else ""
        yield name, f"{ratio(counts, turns):.3f}", gain


def _hit(scores: Array) -> float:
    """A tie is shared out."""
    best = scores == scores.max()
    return float(best[0] / best.sum())


async def contradictions(calls: Calls | None) -> None:
    name = "tuning" if "tuning" in sys.argv else "test"
    reader, characters = Reader(), load_characters(CASES / "characters")
    perception = Perception(reader, characters)
    outcomes, seconds = [], []
    for case in cases(f"contradiction-{name}"):
        spent, start = calls and calls.usage.prompt_tokens, time.perf_counter()
        text, character = case["text"], characters[case["character"]]
        fact = await perception.contradiction(
            character, text, reader.read([text])[0], calls, case.get("message", "")
        )
        if calls and calls.usage.prompt_tokens != spent:
            seconds.append(time.perf_counter() - start)
        outcomes.append((case["kind"], fact is not None))
        if name == "tuning" and (fact is not None) == (case["kind"] == "none"):
            print(f"{character.id}: {text!r} {fact!r}", flush=True)

    def caught(kind: str) -> str:
        found = [alarm for each, alarm in outcomes if each == kind]
        return share(sum(found), len(found))

    alarms = [kind != "none" for kind, alarm in outcomes if alarm]
    print(f"| {'With' if calls else 'Without'} the language model | |\n|---|---|")
    print(f"| Precision | {share(sum(alarms), len(alarms))} |")
    print(f"| Recall: an AI claims a human life | {caught('life')} |")
    print(f"| Recall: any other fact | {caught('fact')} |")
    print(f"| False alarms | {caught('none')} |")
    if seconds:
        print(f"| Cases that took a call | {len(seconds)}, median {np.median(seconds):.1f} s |")


async def with_model(wiring: Wiring) -> None:
    await contradictions(Calls(wiring.model))


def main(data_dir: Path) -> None:
    dialogues = rows(data_dir / "personachat/dev.jsonl")[TUNING if "tuning" in sys.argv else TEST]
    chats, each = PersonaChat(dialogues, Reader()), range(len(dialogues))
    show(table("The persona's own replies", [list(chats.own_replies(i)) for i in each]))
    show(table("Replies to the persona", [list(chats.partners_replies(i)) for i in each]))
    asyncio.run(contradictions(None))


if __name__ == "__main__":
    if sys.argv[1] == "model":
        run(with_model)
    else:
        main(Path(sys.argv[1]))
