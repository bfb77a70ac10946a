"""Bots that run through the real client libraries against the stand-ins, on a real agent."""

import asyncio
from contextlib import AsyncExitStack, aclosing

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from agent import Agent
from agent.model import LanguageModel
from agent.perception import Perception
from persona import Person
from persona.characters import load_characters
from server.bots.bot import Bot
from server.bots.discord import connection as discord
from server.bots.rules import Rules
from server.bots.slack import connection as slack
from server.bots.slack import workspace
from tests.support.discord_stand_in import DiscordStandIn
from tests.support.scripted_turn import is_draft
from tests.support.slack_stand_in import SlackStandIn


@pytest.fixture(params=["slack", "discord"])
def platform(request):
    return request.param


@pytest.fixture
async def chat(platform, monkeypatch):
    """The stand-in. No test may break one of its limits, or have the bot ping anyone."""
    for owner, address in ((Route, "BASE"), (DiscordWebSocket, "DEFAULT_GATEWAY")):
        monkeypatch.setattr(owner, address, getattr(owner, address))
    stand_in = SlackStandIn() if platform == "slack" else DiscordStandIn(discord.PERMISSIONS.value)
    stand_in.speed = 50
    async with stand_in:
        yield stand_in
    assert stand_in.faults == []
    assert stand_in.pings == []


@pytest.fixture(scope="session")
def characters():
    return load_characters(None)


@pytest.fixture(scope="session")
def perception(encoder, characters):
    """It keeps nothing between turns, and making one takes longer than most of these tests."""
    return Perception(encoder, characters)


class Community:
    """The stand-in, with however many bots have been started on it."""

    def __init__(self, chat, agent, scripted):
        self.chat, self.agent, self.scripted = chat, agent, scripted
        self.bots, self.serving = [], []

    async def start(self, *, hold=0, grace=0, **rules):
        chat, settings = self.chat, self.chat.settings
        rules = Rules.model_validate({"messages_per_minute": 600, **rules})
        bot, connected = Bot(self.agent, rules, grace=grace), len(chat.sockets)
        if chat.platform == "slack":
            credentials = workspace.Credentials(*settings.values())
            signed_in = await workspace.sign_in(credentials, rules)
            serve = slack.serve(bot, signed_in, credentials.app_token, list, hold=hold)
        else:
            credentials = discord.Credentials(*settings.values())
            serve = discord.serve(bot, credentials, await discord.sign_in(credentials), list)
        self.bots.append(bot)
        self.serving.append(serving := asyncio.create_task(serve))
        await chat.until(
            lambda: len(chat.sockets) > connected or (serving.done() and serving.result())
        )

    async def aclose(self):
        for serving in self.serving:
            serving.cancel()
        await asyncio.gather(*self.serving, return_exceptions=True)

    async def settle(self):
        for bot in self.bots:
            await bot.settle()
        await self.agent.learner.settle()

    async def ask(self, *message, **options):
        """Say something, and return the first post that follows."""
        post = await self.chat.answer(self.chat.say(*message, **options))
        await self.settle()
        return post

    async def command(self, who, *command, **options):
        """The text of the answer, all of which must be for `who` alone."""
        before = len(self.chat.posts)
        await self.chat.answer(self.chat.slash(who, *command, **options))
        await self.settle()
        assert {post.only_for for post in self.chat.posts[before:]} == {self.chat.user(who)}
        return "\n".join(post.text for post in self.chat.posts[before:]).replace("\u200b", "")

    async def flush(self):
        """Wait until every bot has dealt with all that was sent before."""
        for _ in self.bots:
            await self.chat.answer(self.chat.slash(999, "new"))
            self.chat.posts[:] = [p for p in self.chat.posts if p.only_for != self.chat.user(999)]
        await self.settle()

    def person(self, who, where="general"):
        direct = where == "dm" and self.chat.platform == "discord"
        tenant = "direct" if direct else self.chat.tenant
        return Person(tenant, self.chat.platform, self.chat.user(who))

    @property
    def draft(self):
        """What the model was last asked to write a reply from."""
        return next(filter(is_draft, reversed(self.scripted.requests)))

    @property
    def history(self):
        return [(each["role"], each["content"]) for each in self.draft.messages[1:-1]]


@pytest.fixture
async def community(chat, encoder, scripted, script, store, characters, perception, monkeypatch):
    monkeypatch.setattr("agent.agent.Perception", lambda *_: perception)
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(
            aclosing(LanguageModel("openai:scripted", base_url=scripted.url))
        )
        agent = Agent(encoder, model, store, characters)
        stack.push_async_callback(agent.learner.aclose)
        yield await stack.enter_async_context(aclosing(Community(chat, agent, scripted)))


@pytest.fixture
async def bot(community):
    """A community with one bot, under the default rules."""
    await community.start()
    return community
