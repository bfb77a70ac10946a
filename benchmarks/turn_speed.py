"""A short warm turn against a plain reply from the same model, with the same voice.

python -m benchmarks.turn_speed
"""

import time
from statistics import mean

from agent.exchange import Message, Request, Text, Usage
from agent.prompts.character import voice
from benchmarks.running import run
from tactful.wiring import Wiring

WARM_UP = (
    "Hello!",
    "My poem: the sun is fun, I like to run. Good?",
    "Snakes are reptiles, right?",
    "I plan to walk to work from now on. Good idea?",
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


async def turn(wiring: Wiring, message: str) -> tuple[float, float]:
    """Seconds to the first word and to the last."""
    started, first = time.monotonic(), 0.0
    async for event in wiring.agent.turn(Request(message)):
        if isinstance(event, Text) and not first:
            first = time.monotonic() - started
    return first, time.monotonic() - started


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


if __name__ == "__main__":
    run(main)
