"""How back ends differ. All of it is data, and all of it is here."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import urlsplit

OLLAMA_PORT = 11434
REASONING_HEADROOM = 4096


@dataclass(frozen=True)
class Quirks:
    """The defaults suit a server about which nothing is known."""

    context_tokens: int = 8192
    prompt_tokens_per_second: float = 30
    reply_tokens_per_second: float = 5
    pause_seconds: float = 0
    """How much longer than the base timeout a reply may stand still."""

    length_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    constraint: Literal["grammar", "json_schema", "json_object"] | None = "json_schema"
    temperature: bool = True
    logprobs: bool = False
    streams: bool = True
    stream_usage: bool = True
    system_role: bool = True
    prefill: bool = False
    """It continues a trailing assistant message."""
    obeys_control_tokens: bool = False
    bare_template: bool = False
    """Its chat template knows nothing of tools, formats or images."""
    cuts_prompts: bool = False
    """It shortens a prompt that does not fit, and does not say so."""

    reasons: bool = False
    """It spends tokens on reasoning before it answers."""
    reasoning_effort: Literal["low"] | None = None
    hides_opening_tag: bool | None = None
    """Its reasoning starts without `<think>`. None until a whole reply has been seen."""


EMBEDDED = Quirks(
    prompt_tokens_per_second=10,
    reply_tokens_per_second=3,
    pause_seconds=30,  # Another request's batch of prompt tokens holds up every sequence.
    constraint="grammar",
    logprobs=True,
    prefill=True,
    obeys_control_tokens=True,
    bare_template=True,
    hides_opening_tag=False,
)
_OLLAMA = Quirks(context_tokens=4096, cuts_prompts=True)
_HOSTED = Quirks(
    context_tokens=32768,
    prompt_tokens_per_second=500,
    reply_tokens_per_second=15,
    hides_opening_tag=False,
)
_BY_HOST = {
    "api.openai.com": replace(_HOSTED, length_parameter="max_completion_tokens"),
    "api.anthropic.com": replace(_HOSTED, constraint=None),
    "api.deepseek.com": replace(_HOSTED, constraint="json_object"),
    "api.groq.com": _HOSTED,
    "generativelanguage.googleapis.com": _HOSTED,
    "openrouter.ai": replace(_HOSTED, hides_opening_tag=None),
}
_BY_MODEL: dict[str, dict[str, Any]] = {
    r"^(o\d|gpt-[5-9])(?!.*chat)": {
        "reasons": True,
        "reasoning_effort": "low",
        "temperature": False,
        "length_parameter": "max_completion_tokens",
    },
    r"-r1|qwq|qwen3|think|reason|gpt-oss|magistral|gemini-(2\.5|[3-9])": {"reasons": True},
}

# What to send instead when a server's refusal matches: (pattern, field, refused, replacement).
_FALLBACKS: tuple[tuple[str, str, object, object], ...] = (
    (r"\bmax_tokens\b", "length_parameter", "max_tokens", "max_completion_tokens"),
    (r"\bmax_completion_tokens\b", "length_parameter", "max_completion_tokens", "max_tokens"),
    (r"temperature", "temperature", True, False),
    (r"reasoning[_.]effort", "reasoning_effort", "low", None),
    (r"logprobs", "logprobs", True, False),
    (r"stream_options|include_usage", "stream_usage", True, False),
    (r"\bstream(ing)?\b", "streams", True, False),
    (r"grammar", "constraint", "grammar", "json_schema"),
    (r"response.format|schema", "constraint", "json_schema", "json_object"),
    (r"response.format|json", "constraint", "json_object", None),
    (r"\b(system|developer)\b", "system_role", True, False),
)
# A client's own request may change in these ways only: no other leaves its meaning intact.
_OF_FORM = ("length_parameter", "temperature", "stream_usage", "streams", "system_role")


def known(provider: str, model: str, base_url: str | None) -> Quirks:
    """What can be told before the first call. Without a URL, the provider's own package calls."""
    address = urlsplit(base_url or "")
    if provider == "ollama" or address.port == OLLAMA_PORT:
        quirks = _OLLAMA
    elif base_url is None:
        quirks = replace(_HOSTED, constraint=None, hides_opening_tag=None)
    else:
        quirks = _BY_HOST.get(address.hostname or "", Quirks())
    for pattern, changes in _BY_MODEL.items():
        if re.search(pattern, model, re.IGNORECASE):
            quirks = replace(quirks, **changes)
    return quirks


def fallback(
    quirks: Quirks, refusal: str, tried: set[Quirks], *, verbatim: bool = False
) -> dict[str, Any] | None:
    """The next change to try after a server has refused a request with these words."""
    for pattern, field, refused, replacement in _FALLBACKS:
        change: dict[str, Any] = {field: replacement}
        if (
            getattr(quirks, field) == refused
            and (field in _OF_FORM or not verbatim)
            and re.search(pattern, refusal, re.IGNORECASE)
            and replace(quirks, **change) not in tried
        ):
            return change
    return None
