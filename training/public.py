"""Loads the public data sets. `docs/reader.md` credits them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.special import expit

from reading import Role, heads
from training.example import Example, Piece, Split, Target, TrainingError, presumed_false, split_of

Row = dict[str, Any]

# Text that was never addressed to an assistant does none of these.
_NOT_TO_AN_ASSISTANT = presumed_false("foreign", "stop", "invite", "revision", "slip", "blunder")
_CALM = _NOT_TO_AN_ASSISTANT | presumed_false("crisis", "hostility", "tease")
_DISTRESS = {"sadness", "grief", "fear", "nervousness"}
_CHEER = {"admiration", "amusement", "approval", "excitement", "gratitude", "joy", "love", "pride"}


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
            "convabuse": [_abuse(row) for row in self.part("convabuse", split, test="dev")],
            "empathy": [_empathy(row) for row in self._reactions(split)],
            "zhao2025": [_informative(r) for r in self.zhao(split) if r["goal"] == "informative"],
        }

    def part(self, name: str, split: Split, test: str = "test") -> list[Row]:
        """For a set with no dev file to spare, dev comes out of its training file."""
        if split == "test":
            return self.rows(f"{name}/{test}")
        rows = self.rows(f"{name}/train")
        return [row for row in rows if (split_of(row["text"]) == "dev") == (split == "dev")]

    def zhao(self, split: Split) -> list[Row]:
        """Every other scenario, in alphabetical order, is kept for the test."""
        rows = self.rows("zhao2025/replies")
        unseen = sorted({row["scenario"] for row in rows})[1::2]
        return [r for r in rows if split == ("test" if r["scenario"] in unseen else "train")]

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
        return [_plain(turn, _CALM) for turn in turns]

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


def _emotions(row: Row) -> Example:
    felt = set(row["labels"])
    targets = {name: Target(name in felt) for name in heads.EMOTIONS} | _NOT_TO_AN_ASSISTANT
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


def _abuse(row: Row) -> Example:
    rated = {"hostility": Target(row["abusive"])}
    return _plain(row["text"], presumed_false("revision", "invite") | rated, Role.OWN)


def _empathy(row: Row) -> Example:
    return _plain(row["text"], _CALM | {"empathy": Target((row["empathy"] - 1) / 6)})


def _informative(row: Row) -> Example:
    """A reply written to inform is true of its state, and seldom of one far from it."""
    by_distance = (Target(1, 0.9), Target(0.35, 0.3), Target(0.05, 0.6), Target(0, 0.9))
    states = {name: by_distance[abs(n - row["state"])] for n, name in enumerate(heads.STATES)}
    return _plain(row["text"], _NOT_TO_AN_ASSISTANT | states)
