"""Gives the listener what it knows of this person, and what has just happened."""

from collections.abc import Sequence

from agent.exchange import Request
from agent.history import Exchange
from agent.listening import Heard, listen
from agent.readers import Readers
from persona import Store
from persona.rapport import STRANGER
from reading import Reading

ANONYMOUS_LOOK_BACK = 24
"""With no identity nothing is kept, so rapport is rebuilt from this many resent exchanges."""


async def hear(
    request: Request, reading: Reading, past: Sequence[Exchange], readers: Readers, store: Store
) -> Heard:
    person, tone = request.person, request.tone
    rapport = await store.rapport(person) if person else STRANGER
    last_message = last_reply = None
    for exchange in past[-1:] if person else past[-ANONYMOUS_LOOK_BACK:]:
        message, reply = (
            await readers.encode(exchange.message),
            await readers.encode(exchange.reply),
        )
        if message.foreign > 0.5:
            # The encoder cannot tell whether that was a request to stop teasing.
            rapport = rapport if person else rapport.model_copy(update={"asked_to_stop": True})
            last_message = last_reply = None
            continue
        if not person:
            earlier = listen(exchange.message, message, tone, rapport, last_reply, last_message)
            rapport = earlier.rapport
        last_message, last_reply = message, reply
    return listen(request.message, reading, tone, rapport, last_reply, last_message)
