"""The web chat's routes and page, and the API's import and export, over real sockets."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
import uvicorn
from playwright.async_api import async_playwright

from benchmarks.ways_in.bench import REPLY_WORDS, Bench, code, history, question, words
from benchmarks.ways_in.timing import Table
from persona import Person
from server.access import Access
from server.admission import Limits
from server.app import create_app
from server.web import WebOptions, markdown
from server.web.links import Links
from tactful.listening import listen, reserve
from tests.support.browser import FLAGS, chromium


@dataclass(frozen=True)
class Site:
    url: str
    http: aiohttp.ClientSession

    async def call(self, method: str, path: str, body: object = None, cookie: str = "") -> bytes:
        """The answer is left unparsed, since this client shares the server's loop."""
        headers = {"content-type": "application/json", "cookie": cookie}
        data = body if isinstance(body, str | None) else json.dumps(body)
        async with self.http.request(method, self.url + path, data=data, headers=headers) as answer:
            answer.raise_for_status()
            return await answer.read()

    async def visitor(self) -> tuple[Person, str]:
        """Someone new, and their cookie."""
        async with self.http.post(f"{self.url}/web/session", json={}) as answer:
            name, cookie = (await answer.json())["visitor"], answer.headers["set-cookie"]
        return Person("local", "web", name), cookie.partition(";")[0]

    async def turn(self, message: str, cookie: str) -> None:
        body = {"message": message, "conversation": uuid.uuid4().hex}
        assert b'{"done"' in await self.call("POST", "/web/turns", body, cookie)


async def web(table: Table, bench: Bench) -> None:
    async with _serving(bench) as site:
        await _turns(table, bench, site)
        await _histories(table, bench, site)
        await _page(table, bench, site)


async def api(table: Table, bench: Bench) -> None:
    async with _serving(bench) as site:
        for trial in table.row("API, import", 100, "messages"):
            body = json.dumps(history(trial.size))
            with trial:
                await site.call("POST", f"/v1/users/{uuid.uuid4().hex}/messages", body)

        for trial in table.row("API, export", 200, "turns"):
            person = Person("local", "api", uuid.uuid4().hex)
            await bench.seed(person, turns=10, conversations=trial.size // 10)
            with trial:
                exported = await site.call("GET", f"/v1/users/{person.name}")
            assert json.loads(exported)["message_count"] == 2 * trial.size


async def _turns(table: Table, bench: Bench, site: Site) -> None:
    for trial in table.row("Web, a turn", REPLY_WORDS, "words of reply"):
        _, cookie = await site.visitor()
        with bench.replying_in(trial.size), trial:
            await site.turn(question(), cookie)

    for trial in table.row("Web, a turn", 200, "words of message"):
        _, cookie = await site.visitor()
        with trial:
            await site.turn(f"{words(trial.size)} {question()}", cookie)

    for trial in table.row("Web, a turn each", 5, "visitors at once"):
        visitors = [await site.visitor() for _ in range(trial.size)]
        with trial:
            await asyncio.gather(*(site.turn(question(), cookie) for _, cookie in visitors))

    for trial in table.row("Web, rendering a stream", 30, "lines of code"):
        reply = markdown.Growing()
        with trial:
            for piece in code(trial.size):
                await asyncio.to_thread(reply.add, piece)


async def _histories(table: Table, bench: Bench, site: Site) -> None:
    for trial in table.row("Web, opening a conversation", 50, "turns"):
        person, cookie = await site.visitor()
        conversation = await bench.seed(person, turns=trial.size)
        with trial:
            turns = await site.call("GET", f"/web/conversations/{conversation}", cookie=cookie)
        assert len(json.loads(turns)) == trial.size

    for trial in table.row("Web, the sidebar", 50, "conversations"):
        person, cookie = await site.visitor()
        await bench.seed(person, turns=1, conversations=trial.size)
        with trial:
            listed = await site.call("GET", "/web/conversations", cookie=cookie)
        assert len(json.loads(listed)) == trial.size

    for trial in table.row("Web, export", 200, "turns"):
        person, cookie = await site.visitor()
        await bench.seed(person, turns=10, conversations=trial.size // 10)
        with trial:
            exported = await site.call("GET", "/web/me/export", cookie=cookie)
        assert json.loads(exported)["message_count"] == 2 * trial.size


async def _page(table: Table, bench: Bench, site: Site) -> None:
    links = Links(bench.agent.store.database)
    async with async_playwright() as playwright:
        path = chromium(playwright.chromium.executable_path)
        browser = await playwright.chromium.launch(executable_path=path, args=FLAGS)
        for trial in table.row("Web, showing it in Chromium", 50, "turns"):
            person = Person("local", "web", uuid.uuid4().hex)
            await bench.seed(person, turns=trial.size)
            page = await browser.new_page()
            await page.goto(await links.issue(person.name, site.url))
            await (listed := page.locator("#conversations a")).wait_for()
            with trial:
                await listed.dispatch_event("click")
                await page.locator(".exchange.last").wait_for()
            await page.close()


@asynccontextmanager
async def _serving(bench: Bench) -> AsyncIterator[Site]:
    app = create_app(bench.agent, Access(), Limits(), WebOptions())
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
    with reserve("127.0.0.1", 0) as listener:
        url, serving = listen(listener), asyncio.create_task(server.serve([listener]))
        try:
            async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http:
                yield Site(url, http)
        finally:
            server.should_exit = True
            await serving
