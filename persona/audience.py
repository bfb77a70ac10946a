"""Who could hear a message. What was said to one audience is never repeated to another.

Any other text names a closed group, such as a private channel.
"""

PRIVATE = ""
"""The person and Tactful alone."""

PUBLIC = "*"
"""Everyone who shares the person's tenant, as in an open channel."""


def may_repeat(told_to: str, now: str) -> bool:
    return told_to in (now, PUBLIC)
