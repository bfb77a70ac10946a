"""Files of conversations: OpenAI-style JSONL, ShareGPT JSON, CSV, and Tactful's own export."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path
from textwrap import shorten
from typing import Any

from pydantic import ValidationError

from evaluation.cache import fingerprint
from evaluation.dialogue import Dialogue, Exchange
from evaluation.errors import EvaluationError
from evaluation.files import read_text
from evaluation.sheet import bare, column, find_table, fold
from persona.dossier import Export

MOST_CHARACTERS = 100_000_000

_USERS = ("user", "human", "customer", "prompter")
_ASSISTANTS = (
    "assistant",
    "gpt",
    "chatgpt",
    "bot",
    "chatbot",
    "ai",
    "model",
    "agent",
    "bard",
    "bing",
)
_UNHEARD = ("system", "developer", "tool", "function", "functioncall", "observation")

_MESSAGES = ("messages", "conversations", "conversation")
_ROLE = ("role", "from", "speaker", "sender")
_TEXT = ("content", "value", "text", "message", "utterance")
_ASKED = ("message", "prompt", "usermessage", "question", "input", "user")
_REPLY = ("reply", "response", "assistant", "answer", "completion", "output")
_GROUP = (
    "conversation", "conversationid", "dialogue", "dialogueid", "dialogid", "chatid", "sessionid",
    "threadid", "scenario",
)  # fmt: skip
_AGENT = ("agent", "model")
_TURN = ("turn", "turnindex", "turnnumber")
_WHOLE_NUMBER = re.compile(r"\d{1,15}([.,]0+)?|\d(\.\d+)?[eE]\+?\d\d?")
_COLUMNS = "the columns role and content, or message and reply"
_SPACE = re.compile(r"\s*")

# With bare keys.
_Record = Mapping[str, Any]


@dataclass(frozen=True)
class _Place:
    name: str

    def __truediv__(self, part: str) -> "_Place":
        return _Place(f"{self.name}, {part}")

    def error(self, problem: str) -> EvaluationError:
        return EvaluationError(f"{self.name}: {problem}")


_Row = tuple[_Place, _Record]


def read_transcripts(path: Path) -> list[Dialogue]:
    """A dialogue's `agent` is empty unless the file names one. Some may have no exchanges."""
    text, file = read_text(path, MOST_CHARACTERS), _Place(str(path))
    if not text or text.isspace():
        raise file.error("the file is empty.")
    suffix = path.suffix.lower()
    is_json = suffix in (".json", ".jsonl") or (
        suffix not in (".csv", ".tsv") and text.lstrip().startswith(("[", "{"))
    )
    found = _from_json(text, file) if is_json else _from_rows(_csv_rows(path, text))
    spellings: dict[str, str] = {}
    dialogues = [replace(d, agent=spellings.setdefault(fold(d.agent), d.agent)) for d in found]
    if any(dialogue.exchanges for dialogue in dialogues):
        return dialogues
    raise file.error("no user's message in it is followed by an assistant's reply, both with text.")


def _csv_rows(path: Path, text: str) -> list[_Row]:
    def is_header(cells: list[str], _: list[str]) -> bool:
        pairs = ((_ROLE, _TEXT), (_ASKED, _REPLY))
        return any(all(column(cells, names) is not None for names in pair) for pair in pairs)

    header, rows = find_table(path, text, is_header, _COLUMNS, prose=True)
    keys = [bare(name) for name in header]
    for name in (*_ROLE, *_TEXT, *_ASKED, *_REPLY, *_GROUP):
        if keys.count(name) > 1:
            raise EvaluationError(f"{path} has two columns called {name!r}. Keep one.")
    return [
        (_Place(f"{path}, line {row.line}"), dict(zip(keys, row.cells, strict=True)))
        for row in rows
    ]


def _from_json(text: str, file: _Place) -> Iterator[Dialogue]:
    rows = []
    for place, entry in _entries(text, file):
        if isinstance(entry, list):
            yield _dialogue({}, _listed(entry, place))
            continue
        record = _record(entry, place)
        if {"format", "conversations", "user"} <= record.keys():
            yield from _from_export(entry, place)
        elif lists := [record[key] for key in _MESSAGES if isinstance(record.get(key), list)]:
            named = {"scenario": _first(record, (*_GROUP[1:], "id")), **record}
            yield _dialogue(named, _listed(lists[0], place))
        elif record.keys() & {*_ROLE, *_REPLY}:
            rows.append((place, record))
        else:
            raise place.error('a conversation needs a list called "messages" or "conversations".')
    yield from _from_rows(rows)


def _entries(text: str, file: _Place) -> list[tuple[_Place, Any]]:
    """The values on the file's lines, or the items of the one list that it is."""
    decoder, values, line, counted, at = json.JSONDecoder(), [], 1, 0, 0
    while (space := _SPACE.match(text, at)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise file.error(f"not valid JSON: {error}.") from error
        values.append((file / f"line {line}", value))
    match values:
        case [(_, list(items))]:
            return [(file / f"item {n}", item) for n, item in enumerate(items, 1)]
    return values


def _from_export(entry: object, place: _Place) -> Iterator[Dialogue]:
    """Imported messages are left out: Tactful did not write those replies."""
    try:
        export = Export.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise place.error(f"not a Tactful export: {where}: {first['msg']}.") from None
    for conversation in export.conversations:
        for character, turns in groupby(conversation.turns, lambda turn: turn.character):
            exchanges = tuple(Exchange(turn.message, turn.reply) for turn in turns)
            yield Dialogue("", _named(exchanges), exchanges, character or None)


def _from_rows(rows: Sequence[_Row]) -> Iterator[Dialogue]:
    """A row is a message, or a message with its reply."""
    # Logs often name the model only beside its own messages.
    by_agent = all(_first(record, _AGENT) for _, record in rows)
    ids_recur = len({_first(record, ["id"]) for _, record in rows}) < len(rows)
    groups = defaultdict(list)
    for index, (place, record) in enumerate(rows):
        name, whole = _first(record, _GROUP), not record.keys() & _ROLE
        if not name and record.keys() & _GROUP:
            raise place.error("the conversation is not named. Fill it in on every row.")
        if not name and (whole or ids_recur):
            name = _first(record, ["id"])
        agent = fold(_first(record, _AGENT)) if by_agent else ""
        group = (agent, name or (index if whole else ""), _first(record, ["repeat"]))
        groups[group].append((place, {"scenario": name, **record}))
    for members in map(_in_order, groups.values()):
        agents = (_first(record, _AGENT) for _, record in members)
        about = {"scenario": members[0][1]["scenario"], "agent": next(filter(None, agents), "")}
        yield _dialogue(about, (said for row in members for said in _said(*row)))


def _in_order(rows: Sequence[_Row]) -> Sequence[_Row]:
    """Where rows are numbered, they may have been sorted by something else."""
    if not any(_first(record, _TURN) for _, record in rows):
        return rows
    numbered: dict[tuple[float, bool], _Row] = {}
    for place, record in rows:
        turn, role = _first(record, _TURN), bare(_first(record, _ROLE))
        if role in _UNHEARD:
            continue
        if not _WHOLE_NUMBER.fullmatch(turn):
            raise place.error(f"the turn is {turn[:40]!r}. Use a whole number.")
        position = (float(turn.replace(",", ".")), role in _ASSISTANTS)
        if position in numbered:
            raise place.error(f"turn {turn} comes twice. Give each conversation its own id.")
        numbered[position] = (place, record)
    return [numbered[position] for position in sorted(numbered)] or rows


def _listed(messages: Sequence[object], place: _Place) -> Iterator[tuple[str, str]]:
    for number, message in enumerate(messages, 1):
        here = place / f"message {number}"
        yield from _said(here, _record(message, here))


def _said(place: _Place, record: _Record) -> list[tuple[str, str]]:
    """Who spoke, and what they said."""
    if not record.keys() & _ROLE and record.keys() & _ASKED and record.keys() & _REPLY:
        asked, reply = _text(record, _ASKED, place), _text(record, _REPLY, place)
        return [("user", asked), ("assistant", reply)]
    role = _first(record, _ROLE)
    if bare(role) in _UNHEARD or (record.get("toolcalls") and not record.keys() & _TEXT):
        return []
    if bare(role) not in (*_USERS, *_ASSISTANTS):
        raise place.error(f"the role is {role[:40]!r}. Use user, assistant or system.")
    return [("user" if bare(role) in _USERS else "assistant", _text(record, _TEXT, place))]


def _text(record: _Record, names: Sequence[str], place: _Place) -> str:
    if not record.keys() & names:
        raise place.error(f"there is no {names[0]!r}.")
    match next(record[name] for name in names if name in record):
        case None:
            return ""
        case str() | int() | float() as content:
            return _clean(content)
        case list(parts):
            texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
            return _clean("\n".join(text for text in texts if isinstance(text, str)))
    raise place.error(f"{names[0]!r} must be text, or a list of parts.")


def _dialogue(about: _Record, said: Iterable[tuple[str, str]]) -> Dialogue:
    """Messages in a row from one side are one. A greeting or a last word has no partner."""
    runs = [
        (role, "\n\n".join(text for _, text in run if text))
        for role, run in groupby(said, lambda each: each[0])
    ]
    exchanges = tuple(
        Exchange(message, reply)
        for (role, message), (_, reply) in pairwise(runs)
        if role == "user" and message and reply
    )
    scenario = _first(about, ["scenario"]) or _named(exchanges)
    unpaired = sum(role == "user" for role, _ in runs) - len(exchanges)
    return Dialogue(_first(about, _AGENT), scenario, exchanges, unpaired=unpaired)


def _named(exchanges: Sequence[Exchange]) -> str:
    """By what the user said, so that the same conversation in two files is paired."""
    messages = [exchange.message for exchange in exchanges]
    return f"{shorten(' '.join(messages)[:80], 40, placeholder='…')} {fingerprint(messages)[:10]}"


def _record(entry: object, place: _Place) -> _Record:
    if not isinstance(entry, dict):
        raise place.error("this should be an object, in braces.")
    return {bare(key): value for key, value in entry.items()}


def _first(record: _Record, names: Sequence[str]) -> str:
    values = (record.get(name) for name in names)
    return next(filter(None, (_clean(v) for v in values if isinstance(v, str | int | float))), "")


def _clean(value: str | float) -> str:
    """The same text, however it was saved. A log that was cut short may hold half an emoji."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFC", str(value).encode(errors="replace").decode())
    return text.replace("\r\n", "\n").replace("\N{NO-BREAK SPACE}", " ").strip()
