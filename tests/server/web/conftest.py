"""One real server, Redis and agent for all the web chat's tests, and Chromium to visit it."""

import asyncio
import json
import threading
import uuid
from contextlib import ExitStack
from functools import cache

import httpx2
import pytest
import uvicorn
from playwright.sync_api import expect

from agent import Agent
from agent.model import LanguageModel
from persona import Store
from persona.characters import load_characters
from persona.database import Database
from persona.state import StateModel
from server.access import Access
from server.admission import Limits
from server.app import create_app
from server.web import WebOptions
from server.web.links import Links
from tactful.listening import listen, reserve
from tests.support.browser import PATIENCE_MILLISECONDS
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_turn import ScriptedTurn


class Site:
    """A server on loopback whose app a test can replace, as a restart would."""

    def __init__(self, agent, model, url):
        self.agent, self.model, self.url = agent, model, url
        self.links = Links(agent.store.database)
        self.loop = asyncio.new_event_loop()
        self._app_with = cache(lambda options: create_app(agent, Access(), Limits(), options))

    def configure(self, **options):
        self.app = self._app_with(WebOptions(**options))

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(60)

    def link(self, name):
        return self.run(self.links.issue(name, self.url))


@pytest.fixture(scope="session")
def running_site(redis_url, encoder, embedder):
    store = Store(Database(redis_url), embedder, StateModel(encoder.version))
    with ScriptedModel() as model, reserve("127.0.0.1", 0) as listener:
        language_model = LanguageModel("openai:scripted", base_url=model.url)
        agent = Agent(encoder, language_model, store, load_characters(None))
        site = Site(agent, model, listen(listener))
        config = uvicorn.Config(
            site, log_config=None, ws="none", lifespan="off", proxy_headers=False
        )
        server = uvicorn.Server(config)

        async def serve():
            await server.serve([listener])
            for part in (agent.learner, language_model, store):
                await part.aclose()

        thread = threading.Thread(target=site.loop.run_until_complete, args=(serve(),))
        thread.start()
        yield site
        server.should_exit = True
        thread.join()
        site.loop.close()


@pytest.fixture
def site(running_site):
    running_site.configure()
    running_site.model.requests.clear()
    running_site.script = running_site.model.responder = ScriptedTurn()
    yield running_site
    running_site.run(running_site.agent.learner.settle())


class Visitor(httpx2.Client):
    """Speaks to /web as the page does, with a cookie jar of its own."""

    def __init__(self, site, **options):
        super().__init__(
            base_url=f"{site.url}/web", timeout=60, verify=False, trust_env=False, **options
        )
        self.conversation = uuid.uuid4().hex

    def enter(self, **credentials):
        return self.post("/session", json=credentials)

    def send_turn(self, message, **fields):
        body = {"message": message, "conversation": self.conversation, **fields}
        return self.post("/turns", json=body)

    def say(self, message, **fields):
        """The turn's last event."""
        response = self.send_turn(message, **fields).raise_for_status()
        return json.loads(response.text.rpartition("\ndata: ")[2])

    def stored(self):
        return self.get(f"/conversations/{self.conversation}").json()


@pytest.fixture
def visit(site):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Visitor(site, **options))


@pytest.fixture
def visitor(visit):
    visitor = visit()
    visitor.name = visitor.enter().json()["visitor"]
    return visitor


@cache
class Tab:
    """A page, used the way a person would."""

    def __init__(self, page):
        self.page = page
        self.box = page.get_by_role("textbox", name="Message")
        self.replies = page.locator(".exchange:visible:not(.abandoned) .prose")
        self.conversations = page.get_by_role("navigation").get_by_role("link")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def send(self, message):
        self.box.fill(message)
        self.button("Send").click()

    def say(self, message):
        self.send(message)
        self.settle()

    def settle(self):
        expect(self.page.locator(".thread:not(.busy)")).to_be_visible()


@pytest.fixture
def open_tab(browser, site):
    """Any script error, breach of the page's policy or request to another host fails the test."""
    contexts, faults = [], []

    def note_request(request):
        if not request.url.startswith((f"{site.url}/", "blob:")) or "link=" in request.url:
            faults.append(request.url)

    def note_console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def open_tab(url=site.url, *, beside=None, **options):
        if not beside:
            contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = (beside.page.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", note_console)
        page.on("request", note_request)
        page.goto(url)
        return Tab(page)

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []
