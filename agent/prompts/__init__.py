"""Everything that is said to a language model, and the forms that it answers in.

On a small machine a prompt token costs half as much as a generated one. So prompts are short, and
the part that never changes comes first, where the server's prefix cache keeps it.
"""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field

from agent.exchange import Message


def at_most(characters: int) -> Any:
    """Stops a constrained model from rambling, without failing one that ignores the schema."""
    return Field("", json_schema_extra={"maxLength": characters})


def by_example(task: str, examples: Iterable[tuple[str, BaseModel]]) -> tuple[Message, ...]:
    """A task, then each example as a question already answered."""
    prompt = [Message("system", task)]
    for shown, answer in examples:
        prompt += [Message("user", shown), Message("assistant", answer.model_dump_json())]
    return tuple(prompt)
