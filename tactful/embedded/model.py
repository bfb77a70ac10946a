"""A language model served by llama.cpp on loopback."""

import http.client
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tactful.embedded.files import file_errors, fingerprint
from tactful.embedded.header import read_header
from tactful.embedded.lease import Service, lease
from tactful.embedded.supervisor import Launch
from tactful.embedded.template import chat_template
from tactful.embedded.weights import model_file

_HOST = "127.0.0.1"


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server. `context_tokens` bounds a prompt and its reply together."""

    base_url: str
    api_key: str = field(repr=False)
    context_tokens: int


@contextmanager
def embedded_model(
    name: str, *, cache_dir: Path, context_tokens: int = 16384
) -> Iterator[Endpoint]:
    """Run, or join, the server of the model `name`. Whoever starts it sets its context."""
    cache_dir = cache_dir.resolve()
    with file_errors(f"prepare the model {name}"):
        file = model_file(name, cache_dir / "models")
    home = cache_dir / "running" / fingerprint(file.resolve())
    service = Service("language model", home, partial(_plan, file, context_tokens), _probe)
    with lease(service) as endpoint:
        yield endpoint


def _plan(file: Path, context_tokens: int) -> Launch:
    header = read_header(file)
    settings = {
        "file": str(file),
        "port": _free_port(),
        "api_key": secrets.token_urlsafe(32),
        "context_tokens": min(context_tokens, header.trained_context),
        "chat_template": chat_template(header),
    }
    return Launch([sys.executable, "-m", "tactful.embedded.llama"], settings)


def _free_port() -> int:
    with socket.create_server((_HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def _probe(settings: dict[str, Any]) -> Endpoint | None:
    # http.client, because it ignores any proxy that the environment names.
    try:
        with closing(http.client.HTTPConnection(_HOST, settings["port"], timeout=5)) as connection:
            connection.request("GET", "/health")
            if connection.getresponse().status != http.HTTPStatus.OK:
                return None
    except (OSError, http.client.HTTPException):
        return None
    base_url = f"http://{_HOST}:{settings['port']}/v1"
    return Endpoint(base_url, settings["api_key"], settings["context_tokens"])
