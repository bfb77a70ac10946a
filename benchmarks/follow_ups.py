"""How the message after a verdict is taken: as mere pushback, as a reason, or as neither.

python -m benchmarks.follow_ups
"""

from collections import Counter

from agent.assessing import in_context, supplied
from agent.calls import Calls
from agent.history import Exchange
from agent.readers import Readers
from benchmarks.figures import share
from benchmarks.running import cases, run
from reading import Move, Reader
from tactful.wiring import Wiring


async def main(wiring: Wiring) -> None:
    readers = Readers(Reader(), Calls(wiring.model))
    past = [Exchange("Is it good?", "It does not work yet.", verdict=supplied(1))]
    taken: dict[str, Counter[str]] = {}
    for case in cases("follow-ups-test"):
        move = (await in_context(readers, case["text"], past)).move
        heard = str(move) if move in (Move.PUSH, Move.REASON) else "other"
        taken.setdefault(case["is"], Counter())[heard] += 1
    for meant, counts in taken.items():
        print(f"{meant}: {share(counts[meant], counts.total())}, {dict(counts)}")


if __name__ == "__main__":
    run(main)
