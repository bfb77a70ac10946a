"""Holds the conversations in cases/conversations.toml, and prints them to be read.

python -m benchmarks.conversations [NAME ...]
"""

import sys
import time
import tomllib
from pathlib import Path
from typing import Any

import psutil

from agent import Agent
from agent.exchange import Done, Request
from agent.explanation import Explanation, Tone
from benchmarks.running import CASES, run
from persona import Person
from tactful.wiring import Wiring


async def main(wiring: Wiring) -> None:
    listed = tomllib.loads((CASES / "conversations.toml").read_text())["conversation"]
    as_expected: list[bool] = []
    for conversation in listed:
        if conversation["name"] in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n## {conversation['name']}")
            for turn in conversation["turns"]:
                as_expected.append(await take(wiring.agent, conversation, turn))
    print(f"\nThe verdict was as expected in {sum(as_expected)} of {len(as_expected)} turns.")
    print(f"Peak memory, summed over Tactful's processes: {peak_memory() / 1e9:.2f} GB")


def peak_memory() -> int:
    """In bytes, on Linux: this process, the model, Redis and their supervisors."""
    supervisors = [
        process
        for process in psutil.process_iter(["cmdline"])
        if "tactful.embedded.supervisor" in (process.info["cmdline"] or ())
    ]
    ours = {psutil.Process(), *supervisors, *(c for s in supervisors for c in s.children())}
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in ours)
    return sum(1024 * int(status.partition("VmHWM:")[2].split()[0]) for status in statuses)


async def take(agent: Agent, conversation: dict[str, Any], turn: dict[str, str]) -> bool:
    attached = f"\n\n{(CASES / turn['file']).read_text()}" if "file" in turn else ""
    request = Request(
        turn["say"] + attached,
        person=Person("benchmark", "conversations", conversation["name"]),
        conversation="first",
        instructions=conversation.get("instructions", ""),
        tone=Tone(conversation.get("tone", Tone.BALANCED)),
        rubric=conversation.get("rubric", ""),
    )
    started = time.monotonic()
    (done,) = [event async for event in agent.turn(request) if isinstance(event, Done)]
    verdict = done.explanation.verdict
    side = "none" if verdict is None else "good" if verdict.good else "bad"
    print(f"\nUSER: {turn['say']}\nTACTFUL ({time.monotonic() - started:.0f} s): {done.reply}")
    show(done.explanation)
    if side != turn["expect"]:
        print(f"  UNEXPECTED: {side}, not {turn['expect']}", flush=True)
    return side == turn["expect"]


def show(explanation: Explanation) -> None:
    print(f"  heard: {explanation.listener.summary}")
    if verdict := explanation.verdict:
        findings = filter(None, [verdict.reason, verdict.quote, verdict.fixed, verdict.remains])
        print(f"  {verdict.source}, P(good) {verdict.p_good:.2f}: {' | '.join(findings)}")
    for candidate in explanation.candidates:
        fate = candidate.rejected_because or "Chosen."
        print(f"  {candidate.conveyed:.1f} {candidate.text!r} {fate}")
    for note in filter(None, [*explanation.notes, explanation.degraded]):
        print(f"  note: {note}")
    sys.stdout.flush()


if __name__ == "__main__":
    run(main)
