"""Slack's markup, in both directions."""

import re
from collections.abc import Mapping

from server.bots.splitting import split

LONGEST = 4000
"""What Slack advises for one message. A `markdown` block may hold 12,000."""

MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_CONTROL = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_INVISIBLE = "\u200b"
# Entities would show as typed in a block of code, so a mention is broken with an invisible space.
_INSIDE_A_PING = re.compile(
    r"(?<=<)(?=@|!(?!--|\[|(?i:doctype)))"
    r"|(?<=[!@])(?=(?i:channel|here|everyone))"
    r"|(?<=!)(?=(?i:group|subteam))"
    r"|(?<=@)(?=[SUW][A-Z0-9]{2})"
)
_BOLD_OR_ESCAPE = re.compile(r"\\(.)|\*\*")


def readable(text: str, names: Mapping[str, str]) -> str:
    """A message as people see it."""

    def shown(control: re.Match[str]) -> str:
        target, label = control[1], control[2]
        match target[:1]:
            case "@":
                return f"@{names.get(target[1:]) or label or 'someone'}"
            case "#":
                return f"#{label or 'channel'}"
            case "!":
                return label or f"@{target[1:].partition('^')[0]}"
        return f"{label} ({target})" if label and label not in target else target

    text = _CONTROL.sub(shown, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def markdown_pieces(text: str) -> list[str]:
    """For `markdown` blocks, which render ordinary Markdown."""
    return split(_INSIDE_A_PING.sub(_INVISIBLE, text), LONGEST)


def mrkdwn_pieces(text: str) -> list[str]:
    """For a message's `text`, which has its own bold and no backslash escapes."""
    text = _BOLD_OR_ESCAPE.sub(lambda m: f"{_INVISIBLE}{m[1]}{_INVISIBLE}" if m[1] else "*", text)
    return [escaped(piece) for piece in markdown_pieces(text)]


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
