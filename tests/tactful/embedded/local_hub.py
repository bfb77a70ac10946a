"""A stand-in for the Hugging Face hub."""

import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "maker/model"
COMMIT = "c" * 40


class Hub(ThreadingHTTPServer):
    """The hub's protocol on loopback, for one repository."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), HubRequest)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folder = folder
        self.requests = []
        self.claimed_size = None
        self.cut_after = None
        """The weights stop at this byte, and their rest cannot be had."""
        self.weights_sent = 0
        self.flowing = threading.Event()
        self.flowing.set()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Downloads are cut on purpose.
            super().handle_error(request, client_address)

    def downloads(self):
        return [path.split("/")[-1] for verb, path, _ in self.requests if verb == "GET"]


class HubRequest(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.split("?")[0]
        hub.requests.append((self.command, path, self.headers["User-Agent"]))
        if path == f"/api/models/{NAME}":
            files = [file.relative_to(hub.folder) for file in hub.folder.rglob("*.*")]
            siblings = [{"rfilename": str(file)} for file in files]
            self.send(json.dumps({"id": NAME, "sha": COMMIT, "siblings": siblings}).encode())
        elif path.startswith(prefix := f"/{NAME}/resolve/{COMMIT}/"):
            if self.command == "GET" and path.endswith(".safetensors"):
                hub.flowing.wait()
            self.send((hub.folder / path.removeprefix(prefix)).read_bytes())
        else:
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    do_HEAD = do_GET

    def send(self, body):
        hub, weights = self.server, self.path.endswith(".safetensors")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        if start and hub.cut_after:
            return  # With no answer at all.
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", (weights and hub.claimed_size) or len(body) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            part = body[start : hub.cut_after if weights else None]
            hub.weights_sent += weights * len(part)
            self.wfile.write(part)

    def log_message(self, *_):
        pass
