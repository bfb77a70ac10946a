"""How often the judge lands on the right side, on cases whose truth is known.

python -m benchmarks.judge [tuning]
"""

import json
import sys

from scipy.stats import binomtest

from agent.calls import Calls
from agent.judge import Judge
from agent.subject import Subject
from benchmarks.running import CASES, run
from reading import Move
from tactful.wiring import Wiring


def share(hits: int, total: int) -> str:
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits} of {total} ({hits / total:.0%}, 95% interval {low:.0%} to {high:.0%})"


async def main(wiring: Wiring) -> None:
    name = "tuning" if "tuning" in sys.argv else "test"
    cases = [json.loads(line) for line in (CASES / f"judge-{name}.jsonl").read_text().splitlines()]
    judge = Judge(Calls(wiring.model))
    right, confident = [], []
    for case in cases:
        verdict = await judge.judge(Subject(Move(case["kind"]), case["text"]))
        right.append(verdict is not None and verdict.good == case["good"])
        if verdict and verdict.confident:
            confident.append(right[-1])
        if name == "tuning" and not right[-1]:
            print(f"{case['text']!r}\n  {verdict!r}", flush=True)
    print(f"Right side: {share(sum(right), len(right))}")
    print(f"Right side when confident: {share(sum(confident), len(confident))}")
    for good, label in ((True, "good"), (False, "bad")):
        some = [hit for hit, case in zip(right, cases, strict=True) if case["good"] == good]
        print(f"Right side on {label} cases: {share(sum(some), len(some))}")


if __name__ == "__main__":
    run(main)
