"""The chat template that the embedded model is served with."""

import json
from itertools import groupby

from tactful.embedded.header import Header
from tactful.errors import TactfulError

# SmolLM3's own template adds a dated header, which spoils the prefix cache, and obeys switches
# such as /think in the system text. This is its format with thinking off, and nothing more.
_SMOLLM3 = r"""
{%- set answer = '<|im_start|>assistant\n<think>\n\n</think>\n' -%}
{%- for message in messages -%}
    {{- answer if message.role == 'assistant' else '<|im_start|>' + message.role + '\n' -}}
    {{- message.content + '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- answer -}}{%- endif -%}
""".strip()

# llama.cpp tokenises the rendered prompt whole, so "<|im_end|>" in a message would end the turn.
# This runs ahead of the template and puts a zero-width space into every such string.
_KEEP_TEXT_AS_TEXT = r"""
{%- set plain = namespace(messages=[], text='') -%}
{%- for message in messages -%}
    {%- if message.content is string -%}
        {%- set plain.text = message.content -%}
        {%- for start, tokens in TOKENS if start in plain.text -%}
            {%- for token in tokens if token in plain.text -%}
                {%- set plain.text = plain.text.replace(token, token[:1] + 'BREAK' + token[1:]) -%}
            {%- endfor -%}
        {%- endfor -%}
        {%- set message = {'role': message.role, 'content': plain.text} -%}
    {%- endif -%}
    {%- set plain.messages = plain.messages + [message] -%}
{%- endfor -%}
{%- set messages = plain.messages -%}
""".strip().replace("BREAK", "\N{ZERO WIDTH SPACE}")

# Tokens of their own in reasoning models, though not marked as control tokens.
_THINKING = ("<think>", "</think>")


def chat_template(header: Header) -> str:
    template = _SMOLLM3 if header.architecture == "smollm3" else header.chat_template
    if template is None:
        raise TactfulError("This model has no chat template. Use its instruction-tuned version.")
    # Grouped by how they start, so that ordinary text is not searched for hundreds of tokens.
    tokens = sorted({*header.control_tokens, *_THINKING})
    groups = [(start, list(group)) for start, group in groupby(tokens, lambda token: token[:2])]
    return _KEEP_TEXT_AS_TEXT.replace("TOKENS", json.dumps(groups, ensure_ascii=False)) + template
