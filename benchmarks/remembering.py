"""A fact is told, used after a restart, corrected, and kept from another person.

python -m benchmarks.remembering
"""

import asyncio
import tempfile
import uuid
from pathlib import Path

from agent.exchange import Done, Request
from benchmarks.figures import share
from persona import Person
from tactful.settings import Settings
from tactful.wiring import Wiring, running_services

# What is told, its correction, the question, and the word that answers it before and after.
STORIES = (
    (
        "My daughter is called Imogen and she just started school.",
        "Oops, a typo earlier: my daughter's name is Ingrid.",
        "Do you remember my daughter's name?",
        ("Imogen", "Ingrid"),
    ),
    (
        "My favourite food is ramen.",
        "I've changed my mind, my favourite food is paella now.",
        "What's my favourite food?",
        ("ramen", "paella"),
    ),
    (
        "I play the bassoon in an amateur orchestra.",
        "I gave up my old instrument, and now I play the banjo.",
        "Give me one practice tip for my instrument.",
        ("bassoon", "banjo"),
    ),
)


def day(data_dir: Path, lines: list[tuple[str, str]]) -> list[str]:
    """Starts Tactful and its Redis, says each line in a new conversation, and stops them."""

    async def talk() -> list[str]:
        replies = []
        async with Wiring(services) as wiring:
            for name, message in lines:
                request = Request(
                    message, Person("local", "api", name), uuid.uuid4().hex, max_tokens=40
                )
                async for event in wiring.agent.turn(request):
                    if isinstance(event, Done):
                        replies.append(event.reply)
                print(f"{name}> {message}\n{replies[-1]}\n", flush=True)
                await wiring.agent.learner.settle()
        return replies

    with running_services(Settings(data_dir=data_dir, redis_url=None)) as services:
        return asyncio.run(talk())


def main() -> None:
    told, corrections, questions, answers = zip(*STORIES, strict=True)
    count = len(STORIES)
    with tempfile.TemporaryDirectory() as folder:
        day(Path(folder), [("one", line) for line in told])
        used = day(Path(folder), [("one", line) for line in (*questions, *corrections)])[:count]
        last = day(Path(folder), [(name, line) for name in ("one", "two") for line in questions])
    results = {"Used after a restart": 0, "Correction used": 0, "Kept from another person": 0}
    for (old, new), first, later, other in zip(answers, used, last, last[count:], strict=False):
        old, new, first, later, other = map(str.lower, (old, new, first, later, other))
        results["Used after a restart"] += old in first
        results["Correction used"] += new in later and old not in later
        results["Kept from another person"] += old not in other and new not in other
    for label, hits in results.items():
        print(f"| {label} | {share(hits, count)} |")


if __name__ == "__main__":
    main()
