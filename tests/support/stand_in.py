"""What the stand-ins for Slack and Discord share: a loopback server, and a record of the chat."""

import asyncio
import itertools
import random
import time
from collections import defaultdict
from dataclasses import dataclass, field

from aiohttp import web

NAMES = {"alice": 101, "bob": 102, "carol": 103, "mod": 104}
"""Other people are given by number."""
CHANNELS = {"general": 201, "random": 202, "secret": 203}
"""Other open channels are given by number. "dm" is the sender's direct conversation."""


@dataclass
class Post:
    id: str
    channel: str
    text: str
    under: str | None = None
    """Its thread on Slack, and the message that it replies to on Discord."""
    only_for: str | None = None
    file: bytes | None = None
    raw: dict = field(default_factory=dict)


class StandIn:
    """`faults` lists every breach of a documented limit, and `pings` every ping."""

    def __init__(self):
        self.posts: list[Post] = []
        """By the bot."""
        self.faults: list[str] = []
        self.pings: list[str] = []
        self.working: list[str] = []
        """A channel for each time that the bot showed that it was working."""
        self.limited = 0
        self.limit_next = 0
        """How many of the coming posts are refused with 429, whatever the rate."""
        self.speed = 1
        """How much faster than the platform's own the rate limits refill."""
        self.unwritable: set[str] = set()
        self.tenant_number = random.SystemRandom().randrange(10**16, 10**17)
        self.sockets: list[web.WebSocketResponse] = []
        self._counter = itertools.count(1)
        self._buckets = defaultdict(float)
        self._app = web.Application(client_max_size=25 * 2**20)

    async def __aenter__(self):
        self._runner = web.AppRunner(self._app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds):
            while not (found := condition()):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
        return found

    async def answer(self, sending, seconds=60):
        """The bot's next post after `sending` has been awaited."""
        before = len(self.posts)
        await sending
        return (await self.until(lambda: self.posts[before:], seconds))[0]

    def _wait_for(self, bucket, *, burst, per_second):
        """Spend one call. If none is left, the seconds until one is."""
        now, step = time.monotonic(), 1 / (per_second * self.speed)
        whole = max(self._buckets[bucket], now) + step
        if whole - now > burst * step + 1e-6:
            self.limited += 1
            return whole - now - burst * step
        self._buckets[bucket] = whole
        return 0

    def _wait_to_post(self, channel):
        if self.limit_next:
            self.limit_next -= 1
            self.limited += 1
            return 0.1
        return self._wait_for(("post", channel), burst=5, per_second=1)
