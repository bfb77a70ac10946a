"""Who said what before a message: the brief thread, filled in with what the platform shows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from agent.exchange import Message
from server.bots.incoming import Said, rank
from server.bots.threads import Thread


@dataclass(frozen=True)
class History:
    messages: tuple[Message, ...]
    speaker: str


def history(
    said: Said, thread: Thread, shown: Sequence[Said], *, since: float, without: Collection[str]
) -> History:
    """What came before `said`, leaving out all that is older than `since` and some people."""
    merged = sorted(_merged(thread, shown), key=lambda each: rank(each.id))
    before = [
        each for each in merged if each.text and each.time >= since and each.user not in without
    ]
    names = _names([*before, said])
    messages = tuple(
        Message("user", each.text, names[each.user])
        if each.user
        else Message("assistant", each.text)
        for each in before
    )
    return History(messages, names[said.user])


def _merged(thread: Thread, shown: Sequence[Said]) -> Iterator[Said]:
    known = {asked.id for asked, _ in thread.exchanges if asked.text} | thread.dropped
    for asked, reply in thread.exchanges:
        yield Said(asked.id, asked.time, asked.user, asked.name, asked.text)
        if reply:
            yield Said(asked.id, asked.time, None, "", reply.text)
    # A later post of the bot's is either kept above, or was erased for what it might repeat.
    first = min(map(rank, known), default=None)
    for each in shown:
        if each.id not in known and (each.user or first is None or rank(each.id) < first):
            yield each


def _names(messages: Sequence[Said]) -> dict[str | None, str]:
    """Each person's latest name. Two who share one are told apart."""
    latest = {each.user: each.name for each in messages if each.user}
    names: dict[str | None, str] = {}
    for user, name in latest.items():
        names[user], count = name, 1
        while name and list(names.values()).count(names[user]) > 1:
            count += 1
            names[user] = f"{name[:32]} ({count})"
    return names
