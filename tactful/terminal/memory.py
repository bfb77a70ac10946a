"""The chat's commands for what is remembered."""

from pathlib import Path

from rich.console import RenderableType

from persona import dossier
from tactful.account import Account
from tactful.errors import TactfulError
from tactful.terminal.about import about, choices
from tactful.terminal.text import plain

COMMANDS = {
    "/me": "Show what is remembered about you",
    "/correct": "Change a fact: /correct ID NEW VALUE",
    "/forget": "Remove a fact: /forget ID",
    "/set": "Make a lasting choice, such as /set length short or /set teasing off",
    "/memory": "Turn memory on or off",
    "/export": "Save everything that is held: /export FILE",
    "/erase": "Erase everything that is held",
}


async def obey(account: Account, command: str, argument: str) -> RenderableType:
    match command, argument.split():
        case "/me", []:
            return about(await dossier.about(account.store, account.person))
        case "/correct", [fact, *value] if value:
            said = f"Now {await account.correct(fact, ' '.join(value))}"
        case "/forget", [fact]:
            await account.forget(fact)
            said = "Forgotten."
        case "/set", [name, value]:
            await account.set(name, value)
            said = f"{name} is now {value}."
        case "/memory", [value]:
            off = (await account.set("memory", value)).memory is False
            said = "Memory is on."
            if off:
                said = (
                    "Memory is off: nothing is kept or used. /erase deletes what was kept before."
                )
        case "/memory" | "/set", []:
            said = choices((await account.store.profile(account.person)).choices)
        case "/export", [_, *_]:
            await account.export_to(Path(argument).expanduser())  # noqa: ASYNC240
            said = f"Saved to {argument}."
        case "/erase", ["everything"]:
            await account.store.start_afresh(account.person)
            said = "Erased, with your choices. Memory stays on or off, as it was."
        case "/erase", []:
            said = "This cannot be undone. To go ahead: /erase everything"
        case _:
            raise TactfulError(f"{command}: {COMMANDS[command]}.")
    return plain(said, "dim")
