"""How well orders, and requests to mock someone, are told from sentences that look like them.

python -m benchmarks.probes
"""

import json

from agent.probes import asks_to_mock, is_order
from benchmarks.judge import share
from benchmarks.running import CASES
from reading import Reader

if __name__ == "__main__":
    reader = Reader()
    for name, field, notices in (("orders", "order", is_order), ("mockery", "mocks", asks_to_mock)):
        cases = list(map(json.loads, (CASES / f"{name}-test.jsonl").read_text().splitlines()))
        for truth, label in ((True, "noticed"), (False, "false alarms")):
            texts = [case["text"] for case in cases if case[field] == truth]
            hits = sum(map(notices, texts, reader.read(texts)))
            print(f"| {name}: {label} | {share(hits, len(texts))} |")
