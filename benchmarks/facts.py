"""Whether the right facts are held after one message.

python -m benchmarks.facts [tuning]

A case gives the facts `held` before the `message`, and words that the values must hold afterwards
(`keeps`) or must not (`drops`). With nothing in `keeps`, no fact may be held at all.
"""

import sys
from collections import defaultdict

from agent.acquaintance import discloses
from agent.calls import Calls
from agent.extraction import Extractor
from agent.readers import Readers
from benchmarks.figures import share
from benchmarks.running import cases, run
from persona.archive import Entry
from persona.facts import Fact
from reading import Reader
from tactful.wiring import Wiring


def kind(case: dict[str, list[str]]) -> str:
    if case["held"]:
        return "Replaces an old fact" if case["drops"] else "Adds to a similar fact"
    return "States a fact" if case["keeps"] else "States none"


async def main(wiring: Wiring) -> None:
    name = "tuning" if "tuning" in sys.argv else "test"
    readers = Readers(Reader(), Calls(wiring.model))
    extractor = Extractor(readers, wiring.store.embedder)
    results = defaultdict(list)
    for case in cases(f"facts-{name}"):
        held = [Fact(topic=topic, value=value, time=0) for topic, value in case["held"]]
        if discloses(await readers.message(case["message"])):
            entry = Entry(id="1", role="user", content=case["message"], time=1e9, conversation=None)
            found = await extractor.extract(entry, held)
            held = [fact for fact in held if fact not in found.outdated] + found.new
        said = "; ".join(map(str, held))
        right = (
            all(word.lower() in said.lower() for word in case["keeps"])
            and not any(word in said for word in case["drops"])
            and bool(case["keeps"] or not held)
        )
        results[kind(case)].append(right)
        if name == "tuning":
            print("right" if right else "WRONG", case["message"], "->", said, flush=True)
    for label, rights in results.items():
        print(f"| {label} | {share(sum(rights), len(rights))} |")


if __name__ == "__main__":
    run(main)
