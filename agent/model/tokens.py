"""Text as a model's tokenizer would see it, without having the tokenizer."""

import math
import re
from bisect import bisect_right

# Each match costs a token. A lone space is free unless a digit follows: it joins the next word.
_ASCII_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| {2,4}| (?=\d)|[\x00-\x1f!-~]")
_MARGIN = 1.05

_CONTROL_TOKEN = re.compile(
    r"(?<=<)(?=[|｜][^\s<>]{1,40}>|[^\s<>]{1,40}\|>"
    r"|/?(?:think|tool_call|tool_response|s|bos|eos|start_of_turn|end_of_turn)>|</?SYS>>)"
    r"|(?<=\[)(?=/?(?:INST|SYSTEM_PROMPT|THINK|TOOL_CALLS)\])"
)
_BREAK = "\N{ZERO WIDTH SPACE}"


def count(text: str) -> int:
    """An estimate that errs high, except for Latin-script languages with long words."""
    # Beyond ASCII, a character costs about a token for each byte after its first.
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    pieces = len(_ASCII_PIECE.findall(text))
    return math.ceil(pieces * _MARGIN) + extra_bytes


def head(text: str, limit: int) -> str:
    """The longest start of the text that `count` puts within the limit."""
    return text[: bisect_right(range(len(text)), limit, key=lambda last: count(text[: last + 1]))]


def defuse(text: str) -> str:
    """Break up strings such as `<|im_end|>`, which llama.cpp would obey rather than read."""
    return _CONTROL_TOKEN.sub(_BREAK, text)


def restore(text: str) -> str:
    """Undo `defuse` in whatever the model quotes back."""
    return text.replace(_BREAK, "")
