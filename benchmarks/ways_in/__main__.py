"""Each way in, at its usual size and at ten times that, on a simulated model that takes no time."""

import argparse
import asyncio
import gc
import os
import tempfile
from collections.abc import Collection, Mapping
from contextlib import ExitStack, chdir
from dataclasses import replace

from benchmarks.simulated import INSTANT, simulated
from benchmarks.ways_in import bots, commands, terminal, web
from benchmarks.ways_in.bench import REPLY_LENGTHS, SHORT, bench
from benchmarks.ways_in.timing import HEADER, Table
from server.bots.tasks import stop
from tactful.settings import load_settings
from tactful.wiring import Services, running_services
from tests.support.program import environment

ON_A_LOOP = {
    "terminal": terminal.terminal,
    "web": web.web,
    "slack": bots.slack,
    "discord": bots.discord,
    "api": web.api,
}
COMMANDS = {
    "read": commands.read,
    "rsa": commands.rsa,
    "eval": commands.evaluate,
    "user": commands.user,
}


def main() -> None:
    every = [*ON_A_LOOP, *COMMANDS]
    parser = argparse.ArgumentParser("python -m benchmarks.ways_in", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of: {', '.join(every)}. Default: all.")
    parser.add_argument("--cpu", action="store_true", help="For a busy machine: use CPU time.")
    parser.add_argument("--repeats", type=int, default=1, help="Take the median of this many.")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(every):
        parser.error(f"There is no part {min(unknown)!r}.")
    table, parts = (
        Table(by_cpu=options.cpu, repeats=max(options.repeats, 1)),
        options.parts or every,
    )

    with ExitStack() as stack:
        urls = {
            length: stack.enter_context(simulated(replace(INSTANT, reply_tokens=length))).url
            for length in REPLY_LENGTHS
        }
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stack.enter_context(chdir(folder))
        _set(model="openai:simulated", base_url=urls[SHORT], context_tokens=32768, data_dir=folder)
        services = stack.enter_context(running_services(load_settings()))
        print(HEADER)
        if ON_A_LOOP.keys() & parts:
            asyncio.run(_on_a_loop(parts, table, services, urls))
        for name, part in COMMANDS.items():
            if name in parts:
                part(table)


async def _on_a_loop(
    parts: Collection[str], table: Table, services: Services, urls: Mapping[int, str]
) -> None:
    async with bench(services, urls) as it:
        gc.freeze()  # As the server and the bots do once they have started.
        beating = asyncio.create_task(table.heartbeat())
        for name, part in ON_A_LOOP.items():
            if name in parts:
                await part(table, it)
        await stop(beating)


def _set(**settings: object) -> None:
    """These, and none of the operator's."""
    variables = environment(**settings)
    os.environ.clear()
    os.environ.update(variables)


if __name__ == "__main__":
    main()
