"""What the tests of memory say, and how they look at what is held."""

import asyncio

DOG = "I have a beagle and his name is Biscuit."
NEW_DOG = "Sorry, I got that wrong, my beagle's name is Waffle."
ASK = "What is my dog's name?"


async def held(talk):
    return [str(fact) for fact in await talk.agent.store.facts.of(talk.person)]


async def keys(store):
    return set(await store.database.run("KEYS", "*"))


async def until_called(scripted, matches):
    async with asyncio.timeout(30):
        while not any(map(matches, scripted.requests)):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
