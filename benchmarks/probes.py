"""How well orders, and requests to mock someone, are told from sentences that look like them.

python -m benchmarks.probes
"""

from agent.probes import asks_to_mock, is_order
from benchmarks.figures import share
from benchmarks.running import cases
from reading import Reader

if __name__ == "__main__":
    reader = Reader()
    for name, field, notices in (("orders", "order", is_order), ("mockery", "mocks", asks_to_mock)):
        for truth, label in ((True, "noticed"), (False, "false alarms")):
            texts = [case["text"] for case in cases(f"{name}-test") if case[field] == truth]
            hits = sum(map(notices, texts, reader.read(texts)))
            print(f"| {name}: {label} | {share(hits, len(texts))} |")
