"""The server's socket. It is claimed first, so that a port in use is reported at once."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from server.loopback import is_loopback
from tactful.errors import TactfulError

_BACKLOG = 2048
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_MAKE_A_KEY = 'export TACTFUL_API_KEYS="main=$(openssl rand -hex 32)"'


def check_exposure(host: str) -> None:
    """Only a server that has keys may be reached from other machines."""
    if is_loopback(host):
        return
    from tactful.settings import load_settings  # Slow, and the usual start can do without.

    if not load_settings().api_keys:
        raise TactfulError(
            f"Cannot listen on {host!r} without API keys: anyone who reached it could read every "
            f"conversation. Use 127.0.0.1, or make a key with: {_MAKE_A_KEY}"
        )


@contextmanager
def reserve(host: str, port: int) -> Iterator[socket.socket]:
    check_exposure(host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's algorithm off only for sockets that name their protocol.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _reported(host, port):
            listener.bind((host, port))
        yield listener


def listen(listener: socket.socket) -> str:
    """Let connections queue until something answers them, and give a URL that works from here."""
    host, port = listener.getsockname()[:2]
    with _reported(host, port):
        listener.listen(_BACKLOG)
    host = _EVERY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _reported(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        option = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        raise TactfulError(
            f"Cannot listen on port {port} of {host}: {problem}. Choose another with {option}."
        ) from None
