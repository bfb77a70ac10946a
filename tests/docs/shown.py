"""Output that the manual shows, beside what the program gives."""

import asyncio
import json
import logging
import re
import textwrap
from logging.handlers import BufferingHandler
from unittest.mock import patch

import httpx2

from server.access import Access
from server.starting import starting_app
from tactful.logs import JsonLines
from tests.support.program import eventually


def check_json(follower, text):
    match shown := json.loads(text):
        case {"passthrough": True}:
            tool = {"type": "function", "function": {"name": "clock", "parameters": {}}}
            assert _complete(follower, tools=[tool])["tactful"] == shown
        case {"error": {"code": "starting", "message": activity}}:
            assert asyncio.run(_while_starting(activity)) == shown
        case {"logger": logger}:
            line = _logged(follower, logging.getLogger(logger))
            assert (line.keys(), line["stages"].keys()) == (shown.keys(), shown["stages"].keys())
            assert all(line[key] == shown[key] for key in ("level", "message", "outcome"))
        case _:
            raise AssertionError(f"Nothing checks this JSON:\n{text}")


def check_text(follower, text):
    """A terminal chat is typed in again. A model's words vary, and the labels of /why do not."""
    typed = re.findall(r"(?m)^you> (.*(?:\n+ {5}.*)*)", text)
    assert typed, f"Nothing checks this text:\n{text}"
    messages = (textwrap.dedent(f"     {each}") for each in typed)
    lines = "\n".join(each if each[0] == "/" else f'"""\n{each}\n"""' for each in messages)
    output = follower.shell.run(f"tactful chat --new <<'TYPED'\n{lines}\nTYPED")
    label = re.compile(r"(?m)^([A-Z][a-z]+) {2,}\S")
    assert set(label.findall(text)) <= set(label.findall(output)), output


def _complete(follower, **fields):
    body = {"model": "tactful", "messages": [{"role": "user", "content": "Hello."}], **fields}
    url = f"{follower.address}/v1/chat/completions"
    return httpx2.post(url, json=body, timeout=60, verify=False).raise_for_status().json()


async def _while_starting(activity):
    transport = httpx2.ASGITransport(starting_app(lambda: activity, Access()))
    async with httpx2.AsyncClient(transport=transport) as client:
        return (await client.get("http://127.0.0.1/healthz")).json()


def _logged(follower, logger):
    handler, level = BufferingHandler(100), logger.level
    logger.setLevel(logging.INFO)
    with patch.object(logger, "handlers", [handler]):
        _complete(follower, user="logged")
        [record] = eventually(lambda: handler.buffer)
    logger.setLevel(level)
    return json.loads(JsonLines().format(record))
