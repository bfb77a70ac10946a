"""All that is held about a person: their profile, and what the bots keep for a while."""

from typing import Any, get_args

from persona import Person, Store, dossier
from server.bots.rules import Platform
from server.bots.threads import Threads


async def export(store: Store, person: Person) -> str:
    """As JSON, laid out for reading."""
    document = dict(await dossier.export(store, person))
    if person.platform in get_args(Platform):
        document |= await _brief(Threads(store.database, lasts=0), person)
    return await dossier.as_json(document, indent=2)


async def erase(store: Store, person: Person) -> None:
    await Threads(store.database, lasts=0).erase(person)
    await store.erase(person)


async def _brief(threads: Threads, person: Person) -> dict[str, Any]:
    recent, explanations = [], {}
    for channel, _, thread in await threads.of(person):
        recent += [
            {"channel": channel.id, **asked.model_dump(), "reply": reply and reply.text}
            for asked, reply in thread.exchanges
            if asked.user == person.name
        ]
        if why := await threads.why(channel, person.name):
            explanations[channel.id] = why
    return {"recent": recent, "last_explanations": explanations}
