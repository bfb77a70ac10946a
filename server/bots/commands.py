"""What people can ask of the bot itself. Every answer is for the one who asked."""

import asyncio
import gzip
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from agent.explanation import Tone
from persona import Choices, Person, Store, dossier, profile
from server.bots import holdings, reports, threads
from server.bots.access import Access
from server.bots.incoming import Caller, File
from server.bots.threads import Threads

SLASH = "/tactful"
_LARGEST_PLAIN_EXPORT = 8_000_000
_MENTION = re.compile(r"<@!?(\w+)(?:\|[^>]*)?>")


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    phrase: str = ""
    """The whole of a message that means this command, if that is not its name."""
    choices: tuple[str, ...] = ()
    takes_member: bool = False
    for_moderators: bool = False

    @property
    def usage(self) -> str:
        argument = "@member" if self.takes_member else "|".join(self.choices)
        return f"`{f'{SLASH} {self.name} {argument}'.strip()}`"


COMMANDS: Mapping[str, Command] = {
    command.name: command
    for command in (
        Command("why", "Explain my last reply to you in this channel"),
        Command("tone", "Choose how I put things", choices=(*Tone, "auto")),
        Command("teasing", "Allow or stop teasing", choices=("on", "off")),
        Command("remember", "Have me keep a lasting profile of you", "remember me"),
        Command("know", "See what I know about you", "what do you know"),
        Command("export", "Get all that I hold about you, as a file"),
        Command("forget", "Erase all that I hold about you", "forget me"),
        Command("new", "Start a new conversation", "new conversation"),
        Command("help", "List the commands"),
        Command("pause", "Stop me answering in this channel", for_moderators=True),
        Command("resume", "Have me answer in this channel again", for_moderators=True),
        Command("block", "Stop me answering a member", takes_member=True, for_moderators=True),
        Command("unblock", "Have me answer a member again", takes_member=True, for_moderators=True),
    )
}


@dataclass(frozen=True)
class Call:
    command: Command
    argument: str = ""


def after_slash(text: str) -> Call:
    """Whatever follows the slash command. If it names no command, that is a call for help."""
    words = text.strip().rstrip(".!?").split()
    if call := typed(" ".join(words)):
        return call
    command = COMMANDS.get(words[0].lower()) if words else None
    argument = " ".join(words[1:])
    # "forget my address" must not erase everything.
    if command and (command.choices or command.takes_member or not argument):
        return Call(command, argument)
    return Call(COMMANDS["help"], text.strip())


def typed(message: str) -> Call | None:
    """A message that is a command and nothing else. "Why?" is conversation; "why" is not."""
    words = " ".join(message.lower().split())
    spelled_out, words = words.startswith(f"{SLASH} "), words.removeprefix(f"{SLASH} ")
    for command in COMMANDS.values():
        forms = [f"{command.name} {choice}" for choice in command.choices] or [command.name]
        if words in forms and not command.for_moderators and (spelled_out or not command.phrase):
            return Call(command, words.partition(" ")[2])
        # "Remember me?" is a greeting, and no consent to a profile.
        bare = words.rstrip(".!?" if command.name == "know" else ".!")
        if command.phrase and bare in (command.phrase, f"{command.phrase} about me"):
            return Call(command)
    return None


@dataclass(frozen=True)
class Desk:
    """Seeing, exporting and erasing one's own data work for everyone, even the blocked."""

    store: Store
    threads: Threads
    access: Access

    async def serve(self, caller: Caller, call: Call) -> None:
        if refusal := await self.access.too_fast(caller, "commands"):
            await caller.tell(refusal)
        elif call.command.name == "export":
            held = await holdings.export(self.store, caller.channel.member(caller.user))
            file = await asyncio.to_thread(_file, held)
            await caller.tell("This file has all that I hold about you here.", file)
        elif call.command.for_moderators:
            await caller.tell(await self._moderate(caller, call))
        else:
            await caller.tell(await self._answer(caller, call))

    async def _answer(self, caller: Caller, call: Call) -> str:
        channel, person = caller.channel, caller.channel.member(caller.user)
        briefly = f"What you say to me is kept for {self.threads.lasts // 60} minutes"
        word = call.argument.lower()
        if call.command.choices and word not in call.command.choices:
            return f"Use it like this: {call.command.usage}"
        match call.command.name:
            case "why":
                explanation = await self.threads.why(channel, caller.user)
                if not explanation:
                    return "I have no recent reply to you in this channel. Ask where I gave it."
                return reports.why(explanation)
            case "tone":
                tone = Choices.model_validate({"tone": None if word == "auto" else word})
                await self.store.choose(person, tone)
                return f"My tone with you is now {tone.tone or 'the usual one for each channel'}."
            case "teasing":
                await self.store.choose(person, Choices(teasing=word == "on"))
                if word == "on":
                    return "Teasing is on, when the moment suits it."
                return "Teasing is off, whatever a channel's tone, until you turn it on."
            case "remember":
                if refusal := await self.access.refusal(caller):
                    return refusal
                await self.store.choose(person, Choices(memory=True))
                return (
                    "From now on I keep what you say to me, facts that you mention, and estimates "
                    "of your mood and style. What you tell me in private stays there. "
                    f"{COMMANDS['know'].usage} shows it, and {COMMANDS['forget'].usage} erases it."
                )
            case "know":
                held = await dossier.about(self.store, person)
                return f"{reports.about(held, channel.audience)}\n{briefly}, to follow the thread."
            case "forget":
                return await self._forget(caller, person)
            case "new":
                await self.threads.start_afresh(channel, caller.user)
                return "Your next message here starts a new conversation."
        unknown = f"I have no command “{reports.literal(call.argument)}”.\n" * bool(word)
        lines = [
            f"• {each.usage} {each.summary}{' (moderators)' * each.for_moderators}"
            for each in COMMANDS.values()
        ]
        opening = "Mention me, or send me a direct message. Only you see answers to these:"
        closing = f"{briefly}, unless you ask me to remember you."
        return "\n".join([unknown + opening, *lines, closing])

    async def _moderate(self, caller: Caller, call: Call) -> str:
        channel, name = caller.channel, call.command.name
        if channel.direct:
            return "That works in a channel, not in a direct message."
        if not await self.access.moderates(caller):
            return "Only a moderator can do that."
        if not call.command.takes_member:
            await self.access.restrict(channel, "paused", channel.id, on=name == "pause")
            if name == "pause":
                return f"I am paused in this channel until {COMMANDS['resume'].usage}."
            if await self.access.restricted(channel, "paused", channel.within):
                return "The channel that holds this thread is paused. Resume me there."
            return "This channel is not paused any more."
        if not (member := _MENTION.fullmatch(call.argument)):
            return f"Use it like this: {call.command.usage}"
        await self.access.restrict(channel, "blocked", member[1], on=name == "block")
        return "That member is blocked." if name == "block" else "That member is not blocked now."

    async def _forget(self, caller: Caller, person: Person) -> str:
        others = [replace(person, tenant=tenant) for tenant in caller.other_tenants()]
        known = await self.store.database.run_all(
            [("EXISTS", profile.key(each), *threads.keys(each)) for each in others]
        )
        for each in (person, *(other for other, held in zip(others, known, strict=True) if held)):
            await holdings.erase(self.store, each)
        where = "here and in every server" if others else "here"
        return (
            f"I have erased all that I held about you {where}, your tone and teasing choices too. "
            "The messages in the chat itself are yours to delete."
        )


def _file(document: str) -> File:
    content = document.encode()
    if len(content) > _LARGEST_PLAIN_EXPORT:
        return File("tactful-export.json.gz", gzip.compress(content))
    return File("tactful-export.json", content)
