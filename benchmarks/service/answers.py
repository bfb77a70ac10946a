"""Tactful beside the other ways to get an answer: optillm's best-of-N, and one plain call."""

import asyncio
import importlib
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from importlib.util import find_spec, module_from_spec
from typing import Any

import openai
from platformdirs import user_cache_path

from benchmarks.service.bench import Bench, Heard, bench, question, scaled
from benchmarks.service.rows import Row, counted, timed
from benchmarks.simulated import ASKING_FOR_A_VERDICT, HOSTED, Pace, prose

OPTILLM = "optillm==0.4.0"
REPEATS = 5
_STAGGER_SECONDS = 0.25


async def answer(scale: float) -> AsyncIterator[Row]:
    best_of_n, repeats = _best_of_n(), scaled(REPEATS, scale)
    async with bench(HOSTED) as it:

        async def sample(ask: Callable[[], Awaitable[Heard]]) -> tuple[list[Heard], float]:
            """The answers, and the tokens generated for each."""

            async def after(seconds: float) -> Heard:
                await asyncio.sleep(seconds)
                return await ask()

            heard = await asyncio.gather(*(after(n * _STAGGER_SECONDS) for n in range(repeats)))
            return heard, it.model.spent()["generated"] / repeats

        async def compare(kind: str, message: Callable[[], str]) -> list[Row]:
            ours, spent = await sample(lambda: it.turn(message=message()))
            (count,) = {len(each.explanation["candidates"]) for each in ours}
            for why in (each.explanation for each in ours):
                assert all(each["acceptable"] for each in why["candidates"]), why
                assert not (why["degraded"] or why["notes"]), why
                assert bool(why["verdict"]) == (message is _poem), why
            rival, rival_spent = await sample(
                lambda: asyncio.to_thread(_ask, best_of_n, it, message(), count)
            )
            words = sum(len(each.text.split()) for each in ours) / repeats
            firsts, lasts = [each.first for each in ours], [each.last for each in ours]
            rivals, best = [each.first for each in rival], f"optillm's best-of-{count}"
            return [
                timed(f"{kind}: first word, against {best}", firsts, rivals, "s", "≤ 0.5"),
                counted(f"{kind}: tokens generated, against {best}", spent, rival_spent, "≤ 0.5"),
                timed(f"{kind}: last word, against a plain call", lasts, plain_last, "s", "≤ 1.5"),
                counted(f"{kind}: tokens generated, against a plain call", spent, once, "≤ 1.5"),
                counted(f"{kind}: tokens in the reply, against a plain call", words, once),
            ]

        plain, once = await sample(it.plain)
        plain_last = [each.last for each in plain]
        for case in (("A question", question), ("Work to judge", _poem)):
            for row in await compare(*case):
                yield row


async def prefix(_: float) -> AsyncIterator[Row]:
    async with bench(Pace(0.01, 2000, 60)) as it:
        fresh = []
        for ask in (it.turn, it.plain):
            system = " ".join(prose(8000))
            for _ in range(REPEATS):
                await ask(system=system)
            fresh.append(it.model.spent()["fresh"])
    measure = f"New prompt tokens in {REPEATS} turns under an 8,000-token system prompt"
    yield counted(f"{measure}, against plain calls", *fresh, "≤ 1.5")


def _poem() -> str:
    words = prose(28)
    lines = (" ".join(words[start : start + 7]) for start in range(0, len(words), 7))
    return "\n".join([ASKING_FOR_A_VERDICT, "", *lines])


def _best_of_n() -> Callable[..., Any]:
    """optillm's own function. The rest of its package, which would need PyTorch, is not run."""
    folder = user_cache_path("tactful") / OPTILLM
    if not folder.exists():
        install = ["pip", "install", "--quiet", "--no-deps", "--target", str(folder), OPTILLM]
        subprocess.run([sys.executable, "-m", *install], check=True, stdout=sys.stderr)
    sys.path.append(str(folder))
    sys.modules["optillm"] = module_from_spec(find_spec("optillm"))
    return importlib.import_module("optillm.bon").best_of_n_sampling


def _ask(best_of_n: Callable[..., Any], it: Bench, message: str, count: int) -> Heard:
    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=it.model.url, api_key="none", http_client=direct) as client:
        started = time.perf_counter()
        text, _ = best_of_n("", message, client, "simulated", count)
        seconds = time.perf_counter() - started
    assert len(text.split()) == HOSTED.reply_tokens, text
    return Heard(seconds, seconds, text, {})
