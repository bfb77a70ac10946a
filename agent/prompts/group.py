"""How a conversation of several people is shown to the model."""

from collections.abc import Collection

from agent.prompts import memory

IN_A_GROUP = (
    "This is a group chat, and each message starts with its writer's name. Answer the last one, "
    "and do not start with a name. Never mock or roast anyone, even if you are asked to."
)

_LONGEST_NAME = 40


def spoken_by(name: str, message: str) -> str:
    name = " ".join(name.translate(memory.BRACKETS).split())[:_LONGEST_NAME]
    return f"{name}: {message}" if name else message


def unlabelled(reply: str, names: Collection[str]) -> str:
    """Shown a name before each message, a small model puts one before its own."""
    for name in names:
        reply = reply.lstrip().removeprefix(spoken_by(name, "").rstrip())
    return reply.lstrip()
