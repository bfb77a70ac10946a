"""Counts how often the top feature is people's, on the 24 metaphors of Carenini and others.

python -m benchmarks.metaphor FOLDER [--answers FILE]

FOLDER holds appendix_top3.csv. People chose from a closed list, of which the file shows a part. A
match is people's first choice, word for word: "strength" is not "power". An answer that is off the
list is first replaced by its nearest word on it, which the model picks without seeing the metaphor.
"""

import argparse
import csv
import json
import re
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, create_model

from agent.calls import Calls
from agent.exchange import Message
from agent.meanings import Metaphor
from agent.metaphor import interpret, rated
from agent.model import Answer
from agent.model.structured import T
from agent.prompts.metaphor import FEW, Candidates, Topic
from benchmarks.figures import proportion
from benchmarks.running import run
from persona import Store
from reading import Reader
from tactful.wiring import Wiring

MISSPELT = {
    "aggressivness": "aggressiveness",
    "competitivity": "competitiveness",
    "noiseness": "noisiness",
    "cyclist": "cyclists",
    "ombrellas": "umbrellas",
}
OPEN = {
    "heard": "Tactful, from the sentence",
    "rsa": "Tactful, given the two nouns",
    "first": "The first candidate, with no RSA",
    "direct": "The model asked directly",
}
CLOSED = {
    "rsa_closed": "Tactful, given the nouns and the list",
    "direct_closed": "The model asked directly, given the list",
    "paper": "The paper's model",
}
_DIRECT = (
    Message("system", 'Answer in JSON: "feature" is the one quality that the metaphor means.'),
    Message("user", "Toddlers are mules."),
    Message("assistant", '{"feature":"stubbornness"}'),
    Message("user", "Contracts are mazes."),
    Message("assistant", '{"feature":"confusion"}'),
)
_MAX_TOKENS = 40

Words = tuple[str, ...]
Row = dict[str, Any]


class Feature(BaseModel):
    feature: str


@dataclass(frozen=True)
class Item:
    topic: str
    vehicle: str
    people: Words
    paper: Words

    @property
    def sentence(self) -> str:
        return f"{self.topic.capitalize()} are {self.vehicle}."


@dataclass(frozen=True)
class Listed(Calls):
    """The product's own calls, with a noun's features held to a closed list."""

    words: Words = ()

    @property
    def model_name(self) -> str:
        return f"{super().model_name}, listed"

    async def decide(self, prompt: Sequence[Message], form: type[T], max_tokens: int) -> Answer[T]:
        if form is Topic:
            return await super().decide(prompt, form, max_tokens)
        *prefix, question = prompt
        rule = Message("user", f"From now on, choose features only from: {', '.join(self.words)}")
        prompt = [*prefix, rule, Message("assistant", "I will."), question]
        return await super().decide(prompt, _closed(form, self.words), max_tokens)


@cache
def _closed(form: type[T], words: Words) -> type[T]:
    word: Any = Literal[words]
    fields: dict[type, dict[str, Any]] = {
        Feature: {"feature": word},
        Candidates: {"features": Annotated[list[word], FEW]},
    }
    return create_model(form.__name__, __base__=form, **fields[form])


def load(folder: Path) -> list[Item]:
    def spelt(text: str) -> str:
        return re.sub(r"\w+", lambda word: MISSPELT.get(word[0], word[0]), text.lower())

    with (folder / "appendix_top3.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    items = []
    for row in rows:
        topic, vehicle = spelt(row["english"]).rstrip(".").split(" are ")
        people, paper = (tuple(spelt(row[top]).split(", ")) for top in ("human_top3", "model_top3"))
        items.append(Item(topic, vehicle, people, paper))
    return items


async def answer(item: Item, words: Words, reader: Reader, calls: Calls, store: Store) -> Row:
    (heard,) = reader.read([item.sentence])
    given = replace(heard, topic=item.topic, vehicle=item.vehicle)

    started = time.monotonic()
    meant = {"rsa": await interpret(given, calls, store)}
    seconds = time.monotonic() - started
    meant["heard"] = await interpret(heard, calls, store)

    tops = {way: first(found) for way, found in meant.items()}
    tops["first"] = next(iter(await rated(item.topic, item.vehicle, calls, store)))
    tops["direct"] = await directly(item.sentence, calls)
    tops["paper"] = item.paper[0]
    unlisted = {top for top in tops.values() if top and top not in words}
    nearest = {top: await nearest_word(top, words, calls) for top in sorted(unlisted)}
    return {"sentence": item.sentence, "tops": tops, "nearest": nearest, "seconds": seconds}


async def answer_from_list(item: Item, reader: Reader, listed: Listed, store: Store) -> Row:
    (heard,) = reader.read([item.sentence])
    given = replace(heard, topic=item.topic, vehicle=item.vehicle)
    return {
        "rsa_closed": first(await interpret(given, listed, store)),
        "direct_closed": await directly(item.sentence, listed),
    }


def first(metaphor: Metaphor | None) -> str | None:
    return next(iter(metaphor.features)) if metaphor else None


async def directly(sentence: str, calls: Calls) -> str:
    prompt = [*_DIRECT, Message("user", sentence)]
    return (await calls.decide(prompt, Feature, _MAX_TOKENS)).value.feature.strip().lower()


async def nearest_word(word: str, words: Words, calls: Calls) -> str:
    task = f'Answer in JSON: "feature" is the closest synonym among these: {", ".join(words)}'
    prompt = [Message("system", task), Message("user", word)]
    return (await calls.decide(prompt, _closed(Feature, words), _MAX_TOKENS)).value.feature


def on_list(row: Row, way: str) -> str | None:
    top: str | None = row["tops"][way]
    return row["nearest"].get(top, top)


def report(items: Sequence[Item], rows: Sequence[Row]) -> None:
    pairs = list(zip(items, rows, strict=True))
    print(f"\n| Of {len(items)} | Matches | 95% interval | Before replacing | In people's three |")
    print("|---|---|---|---|---|")
    for way, title in (OPEN | CLOSED).items():
        matches = sum(on_list(row, way) == item.people[0] for item, row in pairs)
        unreplaced = sum(row["tops"][way] == item.people[0] for item, row in pairs)
        near = sum(on_list(row, way) in item.people for item, row in pairs)
        _, low, high = proportion(matches, len(items))
        print(f"| {title} | {matches} | {low:.0%} to {high:.0%} | {unreplaced} | {near} |")
    heard = sum(row["tops"]["heard"] is not None for row in rows)
    seconds = [row["seconds"] for row in rows]
    print(f"\nThe reader found a topic and a vehicle in {heard} of {len(rows)} sentences.")
    print(f"Uncached: median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s.")


def saved(answers: Path | None) -> dict[str, Row]:
    return json.loads(answers.read_text()) if answers and answers.exists() else {}


def save(rows: dict[str, Row], answers: Path | None) -> None:
    if answers:
        answers.write_text(json.dumps(rows))


async def main(items: Sequence[Item], answers: Path | None, wiring: Wiring) -> None:
    words = tuple(sorted({word for item in items for word in item.people + item.paper}))
    print(f"The list has {len(words)} words.")
    rows, reader, calls = saved(answers), Reader(), Calls(wiring.model)
    for item in items:
        if item.sentence not in rows:
            rows[item.sentence] = await answer(item, words, reader, calls, wiring.store)
            save(rows, answers)
    # A pass of its own, so that the server's slots hold each pass's prompt prefixes.
    listed = Listed(wiring.model, words=words)
    for item in items:
        row = rows[item.sentence]
        if "rsa_closed" not in row["tops"]:
            row["tops"] |= await answer_from_list(item, reader, listed, wiring.store)
            save(rows, answers)
        print(item.sentence, f"People: {item.people[0]}.", row["tops"], row["nearest"], flush=True)
    report(items, [rows[item.sentence] for item in items])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--answers", type=Path, help="Keeps the answers, so that a run can resume.")
    arguments = parser.parse_args()
    try:
        metaphors = load(arguments.folder)
    except OSError as error:
        parser.error(str(error))
    run(partial(main, metaphors, arguments.answers))
