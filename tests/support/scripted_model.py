"""An OpenAI-protocol server on loopback that says what it is told to, however badly."""

import json
import re
import select
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """What to send. A plain string or a dict (sent as JSON) will do in its place."""

    text: str = ""
    pieces: list[str] | None = None
    """The chunks to stream. By default, one a word."""
    finish_reason: str | None = "stop"
    delay: float = 0
    """Seconds before the response starts."""
    gap: float = 0
    """Seconds between chunks."""
    hang_after: int | None = None
    """Send this many chunks, then wait until the client hangs up."""
    drop_after: int | None = None
    """Send this many chunks, then cut the connection."""
    endless: bool = False
    """Repeat the chunks until the client hangs up."""
    usage: bool = True
    prompt_tokens: int | None = None
    top_logprobs: dict[str, dict[str, float]] | None = None
    """For some of the pieces, their rivals' log probabilities."""
    tool_calls: list[tuple[str, str]] = field(default_factory=list)
    """Each a function's name and its arguments. Their ids are `call_0` and so on."""


@dataclass
class Failure:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Received:
    body: dict
    headers: dict[str, str]
    """With names in lower case."""
    path: str
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def prompt(self):
        return "\n".join(str(message["content"] or "") for message in self.messages)

    @property
    def schema(self):
        """The JSON schema that constrains the reply, if any."""
        if "start: %json " in self.body.get("grammar", ""):
            return json.loads(self.body["grammar"].partition("%json ")[2])
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


Script = Reply | Failure | str | dict


class ScriptedModel:
    """Answers from the queue that `say` fills, and then from `responder`."""

    def __init__(self):
        self.requests: list[Received] = []
        self.responder: Callable[[Received], Script] | None = None
        self.models = ["scripted"]
        self.connections = 0
        self.keep_alive = True
        """Off for a client that the test has no way to close."""
        self._queue = deque()
        self._rejections = []
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def say(self, *replies: Script):
        self._queue.extend(replies)

    def reject(self, parameter, *, when=lambda value: True, message=None):
        """Answer 400 to every request that has this parameter."""
        self._rejections.append((parameter, when, message))

    def _answer(self, request):
        self.requests.append(request)
        for parameter, when, message in self._rejections:
            if parameter in request.body and when(request.body[parameter]):
                return Failure(400, message or f"Unsupported parameter: '{parameter}'.")
        if self._queue:
            script = self._queue.popleft()
        elif self.responder:
            script = self.responder(request)
        else:
            script = Failure(500, "The script has run out.")
        if isinstance(script, dict):
            script = json.dumps(script)
        return Reply(script) if isinstance(script, str) else script


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Clients hang up on purpose.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.model.connections += 1

    def end_headers(self):
        if not self.server.model.keep_alive:
            self.send_header("connection", "close")
        super().end_headers()

    def log_message(self, *_):
        pass

    def do_GET(self):
        models = [{"id": name, "object": "model"} for name in self.server.model.models]
        self._send_json(200, {"object": "list", "data": models})

    def do_POST(self):
        try:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        except (OSError, ValueError):  # The client hung up before it had sent its request.
            self.close_connection = True
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(body, headers, self.path)
        reply = self.server.model._answer(request)
        try:
            if isinstance(reply, Failure):
                error = {"message": reply.message, "type": "error", "code": reply.code}
                self._send_json(reply.status, {"error": error}, reply.headers)
            else:
                self._wait(reply.delay)
                (self._stream if body.get("stream") else self._send_whole)(request, reply)
        except OSError:
            self.close_connection = True
            request.hung_up.set()

    def _send_whole(self, request, reply):
        message = {"role": "assistant", "content": "".join(_pieces(reply))}
        if reply.tool_calls:
            message["tool_calls"] = [_call(n, *call) for n, call in enumerate(reply.tool_calls)]
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
        usage = _usage(request, reply)
        self._send_json(200, {"object": "chat.completion", "choices": [choice], "usage": usage})

    def _stream(self, request, reply):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        self._send_delta({"role": "assistant", "content": ""})
        pieces = _pieces(reply)
        for piece in pieces[: reply.drop_after][: reply.hang_after]:
            logprobs = _logprobs(piece, reply) if request.body.get("logprobs") else None
            self._send_delta({"content": piece}, logprobs=logprobs)
            self._wait(reply.gap)
        for index, (name, arguments) in enumerate(reply.tool_calls):
            self._send_delta({"tool_calls": [{"index": index, **_call(index, name, "")}]})
            for piece in re.findall(r"(?s).{1,5}", arguments):
                more = {"index": index, "function": {"arguments": piece}}
                self._send_delta({"tool_calls": [more]})
        while reply.endless:
            self._send_delta({"content": "".join(pieces)})
            self._wait(reply.gap or 0.001)
        if reply.hang_after is not None:
            self._wait(600)
        if reply.drop_after is not None:
            self.close_connection = True
            return
        self._send_delta({}, finish_reason=reply.finish_reason)
        if reply.usage and request.body.get("stream_options", {}).get("include_usage"):
            self._send_event(json.dumps({"choices": [], "usage": _usage(request, reply)}))
        self._send_event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def _wait(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            readable, _, _ = select.select([self.connection], [], [], min(left, 0.05))
            gone = readable and not self.connection.recv(1, socket.MSG_PEEK)
            if gone or self.server.model._closing.is_set():
                raise ConnectionResetError

    def _send_delta(self, delta, **details):
        choice = {"index": 0, "delta": delta, "finish_reason": None, **details}
        chunk = {"id": "scripted", "object": "chat.completion.chunk", "choices": [choice]}
        self._send_event(json.dumps(chunk))

    def _send_event(self, data):
        event = f"data: {data}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))

    def _send_json(self, status, document, headers=None):
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _pieces(reply):
    return reply.pieces if reply.pieces is not None else re.findall(r"\s*\S+|\s+", reply.text)


def _call(number, name, arguments):
    function = {"name": name, "arguments": arguments}
    return {"id": f"call_{number}", "type": "function", "function": function}


def _usage(request, reply):
    prompt = reply.prompt_tokens or len(request.prompt.split())
    completion = len(_pieces(reply))
    total = prompt + completion
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}


def _logprobs(piece, reply):
    rivals = (reply.top_logprobs or {}).get(piece, {piece: 0.0})
    top = [{"token": token, "logprob": logprob} for token, logprob in rivals.items()]
    return {"content": [{"token": piece, "logprob": rivals.get(piece, 0.0), "top_logprobs": top}]}
