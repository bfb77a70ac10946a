"""Everything that is said to a language model, and the forms that it answers in.

On a small machine a prompt token costs half as much as a generated one. So prompts are short, and
the part that never changes comes first, where the server's prefix cache keeps it.
"""

from typing import Any

from pydantic import Field


def at_most(characters: int) -> Any:
    """Stops a constrained model from rambling, without failing one that ignores the schema."""
    return Field("", json_schema_extra={"maxLength": characters})
