"""All that is held about a member: their profile, and what the bots keep for a while."""

from typing import Any

from persona import Person, Store, dossier
from server.bots.threads import Threads

PLATFORMS = ("slack", "discord")


async def export(store: Store, person: Person) -> dict[str, Any]:
    threads = Threads(store.database, lasts=0)
    document = (await dossier.export(store, person)).model_dump(mode="json")
    document["recent"], document["last_explanations"] = [], {}
    for channel, _, thread in await threads.of(person):
        document["recent"] += [
            {"channel": channel.id, **asked.model_dump(), "reply": reply and reply.text}
            for asked, reply in thread.exchanges
            if asked.user == person.name
        ]
        if why := await threads.why(channel, person.name):
            document["last_explanations"][channel.id] = why.model_dump(mode="json")
    return document


async def erase(store: Store, person: Person) -> None:
    await Threads(store.database, lasts=0).erase(person)
    await store.erase(person)
