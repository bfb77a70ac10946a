"""A short warm turn against a plain reply from the same model, with the same voice, and late in a
conversation against early.

python -m benchmarks.turn_speed
"""

import time
from statistics import mean

from agent.exchange import Message, Request, Text, Usage
from agent.prompts.character import voice
from benchmarks.running import run
from persona import Person
from tactful.wiring import Wiring

WARM_UP = (
    "Hello!",
    "My poem: the sun is fun, I like to run. Good?",
    "Snakes are reptiles, right?",
    "I plan to walk to work from now on. Good idea?",
    "Is this a good notice? The pool is shut on Monday for cleaning, and opens at nine on Tuesday.",
    "Is this right?\ndef negate(x):\n    return x - 1",
)
MESSAGES = {
    "Small talk": (
        "Evening! I finally cleaned the garage.",
        "Thanks, that was useful.",
        "It started snowing here an hour ago.",
        "I've been feeling low since my friend moved away.",
    ),
    "A question": ("How long should I boil an egg?", "What is a haiku?"),
    "A claim": ("Whales are fish, right?", "Is it true that copper conducts electricity?"),
    "Work": (
        "I'm proud of this one! Stars are bright, all through the night, you make it right. Good?",
        "Is this right?\ndef double(x):\n    return x + 2",
        "Is this a good first line? The lighthouse keeper had stopped opening his post in 1974.",
        "What do you think of my plan to sell my car and buy lottery tickets?",
    ),
}


LEAD_UP = (
    "Hi!", "It's been a long day.", "What should I cook tonight?", "That sounds nice.",
    "Name a good film for a rainy evening.", "Seen it, thanks.", "What's the capital of Peru?",
    "And of Chile?", "Tell me a short joke.", "Ha, that's a good one.", "What does 'brisk' mean?",
    "The bus was late again.", "Is it going to be a cold winter?", "Give me a word for happy.",
    "What is a prime number?", "That makes sense.", "Name a small bird.", "Lovely.",
    "The kettle has just boiled.",
)  # fmt: skip
LATE = (*MESSAGES["Small talk"][:3], *MESSAGES["A question"], MESSAGES["A claim"][0])


async def turn(wiring: Wiring, message: str, person: Person | None = None) -> tuple[float, float]:
    """Seconds to the first word and to the last."""
    started, first = time.monotonic(), 0.0
    async for event in wiring.agent.turn(Request(message, person, conversation=person and "c")):
        if isinstance(event, Text) and not first:
            first = time.monotonic() - started
    whole = time.monotonic() - started
    await wiring.agent.learner.settle()
    return first, whole


async def plain(wiring: Wiring, message: str) -> float:
    started = time.monotonic()
    prompt = [Message("system", voice(wiring.agent.character())), Message("user", message)]
    async with wiring.model.stream(prompt, usage=Usage(), max_tokens=400, temperature=0.5) as reply:
        async for _ in reply:
            pass
    return time.monotonic() - started


async def main(wiring: Wiring) -> None:
    for message in WARM_UP:
        await turn(wiring, message)
    everything = [message for messages in MESSAGES.values() for message in messages]
    # The plain replies come second, so that any help from the prefix cache goes to them.
    turns = {message: await turn(wiring, message) for message in everything}
    plains = {message: await plain(wiring, message) for message in everything}
    print("| Message | First word | Whole turn | Plain reply | Ratio |\n|---|---|---|---|---|")
    for kind, messages in {**MESSAGES, "All": everything}.items():
        first, whole = (mean(turns[message][n] for message in messages) for n in (0, 1))
        base = mean(plains[message] for message in messages)
        print(f"| {kind} | {first:.1f} s | {whole:.1f} s | {base:.1f} s | {whole / base:.1f} |")

    person = Person("benchmark", "speed", "talker")
    for message in LEAD_UP:
        await turn(wiring, message, person)
    late = [await turn(wiring, message, person) for message in LATE]
    for n, name in enumerate(("First word", "Whole turn")):
        early, later = mean(turns[m][n] for m in LATE), mean(each[n] for each in late)
        print(f"{name}: {early:.1f} s at turn 1, {later:.1f} s from turn 20, {later / early:.2f}")


if __name__ == "__main__":
    run(main)
