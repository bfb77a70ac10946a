"""Recall through the import and recall routes: what it finds in LoCoMo, how fast, at what size.

python -m benchmarks.recall LOCOMO_FOLDER [evidence] [scale]

The folder holds turns.jsonl (conv, id, speaker, time, text) and qa.jsonl (conv, question,
evidence, category). No language model is used.
"""

import re
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
from platformdirs import user_cache_path
from redis import Redis

from benchmarks.figures import resampled
from benchmarks.running import rows
from tactful.embedded.redis import embedded_redis
from tests.support.program import environment, serving
from tests.support.scripted_model import ScriptedModel

TUNING = ("conv-26", "conv-30", "conv-41")
FORMS = {
    "text and time": {"signed": False, "timed": True},
    "'Speaker: text' and time": {"signed": True, "timed": True},
    "text alone": {"signed": False, "timed": False},
}
MESSAGES = 10_000
BATCH = 200
QUERIES = 200

Row = dict[str, Any]


def messages(turns: Sequence[Row], *, signed: bool = False, timed: bool = True) -> list[Row]:
    """One conversation's turns as an import. Whoever speaks first is the user."""
    imported = []
    for turn in turns:
        message = {
            "id": turn["id"],
            "role": "user" if turn["speaker"] == turns[0]["speaker"] else "assistant",
            "content": f"{turn['speaker']}: {turn['text']}" if signed else turn["text"],
        }
        when = datetime.strptime(turn["time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        imported.append(message | {"time": when.timestamp()} if timed else message)
    return imported


def conversations(folder: Path) -> dict[str, list[Row]]:
    turns: dict[str, list[Row]] = {}
    for turn in rows(folder / "turns.jsonl"):
        turns.setdefault(turn["conv"], []).append(turn)
    return turns


class Person:
    def __init__(self, client: httpx2.Client) -> None:
        self._client = client
        self._path = f"/v1/users/{uuid.uuid4().hex}"

    def add(self, history: Sequence[Row]) -> None:
        for at in range(0, len(history), BATCH):
            body = {"messages": history[at : at + BATCH]}
            self._client.post(f"{self._path}/messages", json=body).raise_for_status()

    def recall(self, query: str) -> set[str]:
        answer = self._client.get(f"{self._path}/recall", params={"q": query, "k": 10})
        return {result["id"] for result in answer.raise_for_status().json()["results"]}

    def milliseconds(self, query: str) -> float:
        started = time.perf_counter()
        self.recall(query)
        return 1000 * (time.perf_counter() - started)


def interval(values: Sequence[float], statistic: Any = np.mean, digits: int = 3) -> str:
    figure = resampled(lambda picks: statistic(np.take(values, picks)), len(values))
    return f"{figure:.{digits}f}"


def evidence(client: httpx2.Client, turns: dict[str, list[Row]], questions: list[Row]) -> None:
    """The share of each question's evidence in the top ten. A miscited id counts as a miss."""
    for form, options in FORMS.items():
        people = {name: Person(client) for name in turns}
        for name, person in people.items():
            person.add(messages(turns[name], **options))
        groups: dict[str, list[float]] = {}
        for question in questions:
            cited = set(re.findall(r"[^\s;]+", " ".join(question["evidence"])))
            found = people[question["conv"]].recall(question["question"])
            held_out = ["held out", f"held out, category {question['category']}"]
            for group in (
                ["tuning"] if question["conv"] in TUNING else [*held_out, question["conv"]]
            ):
                groups.setdefault(group, []).append(len(cited & found) / len(cited))
        for group, shares in sorted(groups.items()):
            print(f"{form}; {group}: {interval(shares)}, {len(shares)} questions")


def scale(
    client: httpx2.Client, redis: Redis, turns: dict[str, list[Row]], questions: list[Row]
) -> None:
    every = cycle(message for each in turns.values() for message in messages(each))
    history = [each | {"id": uuid.uuid4().hex} for each in islice(every, MESSAGES + 2 * QUERIES)]
    person, empty, started = Person(client), redis.info("memory")["used_memory"], time.monotonic()
    person.add(history[:MESSAGES])
    print(f"Import of {MESSAGES} messages: {time.monotonic() - started:.0f} s")
    used = redis.info("memory")["used_memory"] - empty
    text = np.mean([len(each["content"].encode()) for each in history])
    print(f"Redis: {used / MESSAGES:.0f} bytes a message, of which {text:.0f} are its text")
    queries = [question["question"] for question in questions[:QUERIES]]
    print(f"First recall, which loads the index: {person.milliseconds(queries[0]):.0f} ms")
    timings = {"unchanged": [person.milliseconds(query) for query in queries], "after a turn": []}
    for at, query in zip(range(MESSAGES, len(history), 2), queries, strict=False):
        person.add(history[at : at + 2])
        timings["after a turn"].append(person.milliseconds(query))
    for state, each in timings.items():
        slow = np.percentile(each, 95)
        print(f"Recall, {state}: median {interval(each, np.median, 1)} ms, p95 {slow:.1f} ms")


@contextmanager
def product() -> Iterator[tuple[httpx2.Client, Redis]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded_redis(data_dir=Path(folder), cache_dir=user_cache_path("tactful")) as url,
        ScriptedModel() as unused,
    ):
        settings = environment(
            model="openai:none", base_url=unused.url, redis_url=url, data_dir=folder
        )
        with (
            serving(cwd=folder, env=settings) as server,
            httpx2.Client(base_url=server.url, timeout=300, trust_env=False) as client,
            Redis.from_url(url) as redis,
        ):
            yield client, redis


def main(folder: Path, parts: Sequence[str]) -> None:
    turns = conversations(folder)
    questions = [
        row for row in rows(folder / "qa.jsonl") if row["category"] < 5 and row["evidence"]
    ]
    with product() as (client, redis):
        if "scale" in parts:
            scale(client, redis, turns, questions)
        if "evidence" in parts:
            evidence(client, turns, questions)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["evidence", "scale"])
