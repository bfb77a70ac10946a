"""What recall would put in a prompt unasked, on model-written cases.

python -m benchmarks.recall_relevance LOCOMO_FOLDER [tuning]

The history is one LoCoMo conversation, each case's fact, and each piece of small talk word for
word. A related query should bring its fact. The others should bring nothing.
"""

import sys
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.figures import share
from benchmarks.recall import conversations, messages
from benchmarks.running import cases
from persona.archive import Entry
from persona.recall.index import Index, Stored, quantised
from persona.recall.ranking import Ranker
from reading.embedder import Embedder
from tactful.embedded.embedder import embedder_folder

BACKGROUND = {"tuning": "conv-30", "test": "conv-42"}
REPLY = "Good to hear from you. What would you like to talk about?"
K = 5


def main(folder: Path, split: str) -> None:
    queries = cases(f"recall-{split}")
    entries = [Entry(**each) for each in messages(conversations(folder)[BACKGROUND[split]])]
    for n, case in enumerate(queries):
        if case["kind"] != "unrelated":
            entries += [
                Entry(id=f"{role} {n}", role=role, content=text, time=0, conversation=str(n))
                for role, text in (("user", case.get("told", case["query"])), ("assistant", REPLY))
            ]
    embedder = Embedder(embedder_folder(user_cache_path("tactful")))
    vectors = embedder.embed([entry.content for entry in entries])
    stored = [Stored(entry, n, quantised(vectors[n])) for n, entry in enumerate(entries)]
    index, ranker = Index.of(stored, embedder.dimensions), Ranker(embedder)
    outcomes: dict[str, list[bool]] = {}
    for n, case in enumerate(queries):
        ranking = ranker.ranking(index, case["query"], None)
        brought = [hit.id for hit in ranking.best(K) if hit.relevant]
        if "told" in case:
            outcomes.setdefault("related, brings its fact", []).append(f"user {n}" in brought)
        else:
            outcomes.setdefault(f"{case['kind']}, brings nothing", []).append(not brought)
    for name, each in outcomes.items():
        print(f"{name}: {share(sum(each), len(each))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "tuning" if "tuning" in sys.argv[2:] else "test")
