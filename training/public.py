"""Loads the public data sets. `docs/reader.md` credits them."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.special import expit

from reading import Role, heads
from training.example import (
    Example,
    Piece,
    Split,
    Target,
    TrainingError,
    presumed_false,
    said_knowing,
    said_of,
    split_of,
)

Row = dict[str, Any]

# Text that was never addressed to an assistant does none of these.
_NOT_TO_AN_ASSISTANT = presumed_false(
    "foreign", "stop", "invite", "revision", "slip", "blunder", *heads.WANTS
)
_CALM = _NOT_TO_AN_ASSISTANT | presumed_false("crisis", "hostility", "tease")
_DISTRESS = {"sadness", "grief", "fear", "nervousness"}
_CHEER = {"admiration", "amusement", "approval", "excitement", "gratitude", "joy", "love", "pride"}
_FIRST_PERSON = {"i", "im", "ive", "me", "my", "mine", "we", "our", "us"}


@dataclass(frozen=True)
class PublicData:
    folder: Path

    def rows(self, name: str) -> list[Row]:
        path = self.folder / f"{name}.jsonl"
        if not path.is_file():
            raise TrainingError(f"{path} is missing. docs/reader.md lists the data sets.")
        return [json.loads(line) for line in path.read_bytes().splitlines()]

    def labelled(self, split: Split) -> dict[str, list[Example]]:
        return {
            "goemotions": [_emotions(row) for row in self.rows(f"goemotions/{split}")],
            "emobank": [_affect(row) for row in self.rows(f"emobank/{split}")],
            "politeness": [_politeness(row) for row in self.part("politeness", split)],
            "isarcasm": [e for row in self.part("isarcasm", split) for e in _sarcasm(row, split)],
            "convabuse": [_abuse(row, split) for row in self.part("convabuse", split, test="dev")],
            "empathy": [_empathy(row) for row in self._reactions(split)],
            "casino": [_shown(*turn) for turn in self.strategies(split)],
            "zhao2025": [_feedback(row) for row in self.zhao(split)],
        }

    def part(self, name: str, split: Split, test: str = "test") -> list[Row]:
        """For a set with no dev file to spare, dev comes out of its training file."""
        if split == "test":
            return self.rows(f"{name}/{test}")
        rows = self.rows(f"{name}/train")
        return [row for row in rows if (split_of(row["text"]) == "dev") == (split == "dev")]

    def zhao(self, split: Split) -> list[Row]:
        """Every other scenario, in alphabetical order, is kept for the test. The first is dev."""
        rows = self.rows("zhao2025/replies")
        scenarios = sorted({row["scenario"] for row in rows})
        kept = {"dev": scenarios[:1], "test": scenarios[1::2], "train": scenarios[2::2]}[split]
        return [row for row in rows if row["scenario"] in kept]

    def strategies(self, split: Split) -> list[tuple[str, bool]]:
        """Turns of CaSiNo, each with whether it shows empathy. A speaker stays in one split."""
        turns = []
        for row in (
            row for name in ("train", "dev", "test") for row in self.rows(f"casino/{name}")
        ):
            people = {text: row["speakers"][speaker]["person"] for speaker, text in row["turns"]}
            turns += [
                (text, "showing-empathy" in tags)
                for text, tags in row.get("strategies") or ()
                if text in people and split_of(str(people[text])) == split
            ]
        return turns

    def chats(self, split: Split) -> list[list[str]]:
        """What one speaker said in one friendly conversation."""
        return [
            [turn[1].strip() for turn in row["turns"] if turn[0] == speaker]
            for name, speaker in (("topical_chat/dev", "1"), ("personachat/dev", "self"))
            for row in self.rows(name)
            if split_of(row["turns"][1][1]) == split
        ]

    def small_talk(self, split: Split) -> list[Example]:
        turns = sorted({turn for chat in self.chats(split) for turn in chat if turn})
        facts = {
            text.strip()
            for row in self.rows("personachat/dev")
            for speaker, text in row["turns"]
            if speaker == "self" and any(_restates(text, fact) for fact in row["persona"])
        }
        return [_small_talk(turn, turn in facts) for turn in turns]

    def documents(self, split: Split) -> list[list[str]]:
        """EmoBank's sentences, put back in the order of the documents that they came from."""
        found = defaultdict(list)
        for row in self.rows(f"emobank/{split}"):
            name, *span = row["id"].rsplit("_", 2)
            if len(span) == 2:  # the rest are single headlines
                found[name].append((int(span[0]), row["text"]))
        return [[text for _, text in sorted(each)] for each in found.values() if len(each) >= 12]

    def reflections(self, split: Split) -> list[str]:
        return [row["text"] for row in self._reactions(split)]

    def solutions(self, split: Split) -> list[str]:
        return [
            f"{row['question']}\n{row[kind]}"
            for row in self.rows("mathdial/dialogues")
            for kind in ("correct_solution", "wrong_solution")
            if split_of(str(row["qid"])) == split
        ]

    def _reactions(self, split: Split) -> list[Row]:
        return [r for r in self.rows("empathic_reactions/all") if split_of(r["writer"]) == split]


def _plain(text: str, targets: Mapping[str, Target], role: Role | None = None) -> Example:
    return Example((Piece(text, role),), targets)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", text.lower()))


def _restates(turn: str, fact: str) -> bool:
    said, content = _words(turn), {word for word in _words(fact) if len(word) > 3}
    return bool(said & _FIRST_PERSON) and len(said & content) > len(content) / 2


def _impersonal(text: str) -> dict[str, Target]:
    return {} if _words(text) & _FIRST_PERSON else presumed_false("discloses", trust=0.1)


def _small_talk(turn: str, from_persona: bool) -> Example:
    told = {"discloses": Target(1, 0.7)} if from_persona else _impersonal(turn)
    return _plain(turn, _CALM | told | said_of([1] * len(heads.SAID_OF), trust=0.05))


def _emotions(row: Row) -> Example:
    felt = set(row["labels"])
    targets = {name: Target(name in felt) for name in heads.EMOTIONS} | _NOT_TO_AN_ASSISTANT
    targets |= _impersonal(row["text"])
    if "caring" in felt:
        targets["empathy"] = Target(0.6, 0.2)
    elif not felt & {*_DISTRESS, *_CHEER, "remorse", "optimism", "curiosity"}:
        targets["empathy"] = Target(0.08, 0.03)
    if felt <= _CHEER:
        targets |= presumed_false("crisis", "upset", "hostility")
        targets["valence"] = Target(0.66, 0.04)
    elif felt <= _DISTRESS:
        targets["upset"] = Target(0.8, 0.1)
    if felt <= _DISTRESS | {"anger", "disappointment", "disgust"}:
        targets["valence"] = Target(0.32, 0.08)
    return _plain(row["text"], targets)


def _affect(row: Row) -> Example:
    rated = {"valence": Target((row["V"] - 1) / 4), "arousal": Target((row["A"] - 1) / 4)}
    return _plain(row["text"], (_CALM if row["V"] >= 2.8 else _NOT_TO_AN_ASSISTANT) | rated)


def _politeness(row: Row) -> Example:
    rated = {"politeness": Target(float(expit(2.5 * row["score"])))}
    return _plain(row["text"], presumed_false("foreign", "crisis", "invite") | rated)


def _sarcasm(row: Row, split: Split) -> list[Example]:
    labelled = [(row["text"], row["sarcastic"])]
    if split == "train" and row.get("rephrase"):
        labelled.append((row["rephrase"], 0))
    return [
        _plain(text, _NOT_TO_AN_ASSISTANT | {"sarcasm": Target(label)}) for text, label in labelled
    ]


def _abuse(row: Row, split: Split) -> Example:
    share = sum(rating < 0 for rating in row["ratings"]) / len(row["ratings"])
    # Training also sees how far the annotators agreed.
    label = (row["abusive"] + share) / 2 if split == "train" else row["abusive"]
    targets = presumed_false("revision", "invite", *heads.WANTS) | _impersonal(row["text"])
    return _plain(row["text"], targets | {"hostility": Target(label)}, Role.OWN)


def _empathy(row: Row) -> Example:
    """Empathy felt only hints at empathy shown."""
    return _plain(row["text"], _CALM | {"empathy": Target((row["empathy"] - 1) / 6, 0.5)})


def _shown(text: str, empathic: bool) -> Example:
    return _plain(text, _NOT_TO_AN_ASSISTANT | {"empathy": Target(0.6 if empathic else 0.08, 0.7)})


def _feedback(row: Row) -> Example:
    """A reply written to inform is true of its state, and seldom of one far from it."""
    by_distance = (Target(1, 0.9), Target(0.35, 0.3), Target(0.05, 0.6), Target(0, 0.9))
    states = {name: by_distance[abs(n - row["state"])] for n, name in enumerate(heads.STATES)}
    targets = _NOT_TO_AN_ASSISTANT | said_knowing(row["state"], row["goal"])
    return _plain(row["text"], targets | states if row["goal"] == "informative" else targets)
