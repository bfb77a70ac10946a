"""The server's socket. It is claimed first, so that a port in use is reported at once."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from server.loopback import is_loopback
from tactful.errors import TactfulError


@contextmanager
def reserve(host: str, port: int) -> Iterator[socket.socket]:
    """Until `listen`, connections are refused rather than left waiting for a model to load."""
    if not is_loopback(host):
        raise TactfulError(
            f"Cannot listen on {host!r}: the API has no authentication, so it serves only this "
            "machine. Use 127.0.0.1, localhost or ::1."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's algorithm off only for sockets that name their protocol.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _reported(host, port):
            listener.bind((host, port))
        yield listener


def listen(listener: socket.socket) -> str:
    """Start taking connections, and give the URL."""
    host, port = listener.getsockname()[:2]
    with _reported(host, port):  # Another server may have started on the port meanwhile.
        listener.listen()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _reported(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise TactfulError(
            f"Cannot listen on port {port} of {host}: {problem}. Choose another with --port."
        ) from None
