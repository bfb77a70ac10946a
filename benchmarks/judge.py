"""How often the judge lands on the right side, on cases whose truth is known.

python -m benchmarks.judge [tuning]
"""

import sys

from agent.calls import Calls
from agent.framing import refined
from agent.judge import Judge
from agent.readers import Readers
from agent.subject import Genre, Subject
from benchmarks.figures import share
from benchmarks.running import cases, run
from reading import Reader
from tactful.wiring import Wiring


async def main(wiring: Wiring) -> None:
    name = "tuning" if "tuning" in sys.argv else "test"
    known, readers = cases(f"judge-{name}"), Readers(Reader(), Calls(wiring.model))
    right, confident = [], []
    for case in known:
        subject = await refined(Subject(Genre(case["kind"]), case["text"]), readers)
        verdict = await Judge(readers.calls).judge(subject)
        right.append(verdict is not None and verdict.good == case["good"])
        if verdict and verdict.confident:
            confident.append(right[-1])
        if name == "tuning" and not right[-1]:
            print(f"{case['text']!r}\n  {verdict!r}", flush=True)
    print(f"Right side: {share(sum(right), len(right))}")
    print(f"Right side when confident: {share(sum(confident), len(confident))}")
    for good, label in ((True, "good"), (False, "bad")):
        some = [hit for hit, case in zip(right, known, strict=True) if case["good"] == good]
        print(f"Right side on {label} cases: {share(sum(some), len(some))}")


if __name__ == "__main__":
    run(main)
