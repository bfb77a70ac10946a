"""A running `tactful serve`, seen from outside, with a model that can be made to misbehave."""

import http.client
import json
import re
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from server.access import KEYLESS, person
from tests.support.program import Served, eventually
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_turn import ScriptedTurn, asks_for, is_draft

COMPLETIONS = "/v1/chat/completions"
DOG = "I live in Leeds, and I have a beagle called Biscuit."


def greeting(number):
    return f"Good morning, this is greeting number {number}."


class Responder:
    """Answers sensibly, but for the messages in `faults`, whose replies come from there."""

    def __init__(self):
        self.faults = {}
        self._sensible = ScriptedTurn()

    def __call__(self, request):
        asked = request.messages[-1]["content"]
        if asks_for(request, "facts") and DOG in asked:
            return {"facts": [{"topic": "dog's name", "value": "Biscuit"}]}
        fault = next((f for m, f in list(self.faults.items()) if asked.startswith(m)), None)
        return (is_draft(request) and fault and fault(request)) or self._sensible(request)


@dataclass
class Service:
    served: Served
    model: ScriptedModel
    redis: object
    http: httpx2.Client

    def user(self):
        return User(self)

    @contextmanager
    def misbehaving(self, message, fault):
        self.model.responder.faults[message] = fault
        try:
            yield
        finally:
            del self.model.responder.faults[message]

    @contextmanager
    def holding(self, message):
        """The model keeps its reply to this back. The event says that it has been asked."""
        asked, released = threading.Event(), threading.Event()

        def hold(_):
            asked.set()
            released.wait()

        with self.misbehaving(message, hold):
            try:
                yield asked
            finally:
                released.set()

    def drafts_for(self, message):
        return [
            request
            for request in self.model.requests
            if is_draft(request) and request.messages[-1]["content"].startswith(message)
        ]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(s.value for s in samples if (s.name, s.labels) == (name, labels))

    def connect_to(self, worker, count=1):
        """Connections that this worker has accepted, because the others could not."""
        others = [other for other in self.served.workers if other != worker]
        address = urlsplit(self.served.url).netloc
        connections = [http.client.HTTPConnection(address, timeout=120) for _ in range(count)]
        for other in others:
            other.suspend()
            eventually(lambda other=other: other.status() == "stopped")
        try:
            for connection in connections:
                connection.connect()
            ports = {connection.sock.getsockname()[1] for connection in connections}
            eventually(lambda: ports <= {c.raddr.port for c in worker.net_connections() if c.raddr})
        finally:
            for other in others:
                other.resume()
        return connections


@dataclass
class User:
    """Keeps its own account of the turns that were answered."""

    service: Service
    name: str = field(default_factory=lambda: f"user-{uuid.uuid4().hex}")
    answered: list = field(default_factory=list)

    @property
    def path(self):
        return f"/v1/users/{self.name}"

    @property
    def person(self):
        return person(KEYLESS, self.name)

    def body(self, message, **fields):
        messages = [{"role": "user", "content": message}]
        fields["tactful"] = {"conversation": "main"}
        return {"model": "tactful", "user": self.name, "messages": messages, **fields}

    def say(self, message, *, key=None, over=None):
        """The status and the body. `over` is a connection to a particular worker."""
        headers = {"content-type": "application/json"} | ({"idempotency-key": key} if key else {})
        content = json.dumps(self.body(message))
        if over:
            try:
                over.request("POST", COMPLETIONS, content, headers)
                response = over.getresponse()
                status, body = response.status, json.load(response)
            finally:
                over.close()
        else:
            response = self.service.http.post(COMPLETIONS, content=content, headers=headers)
            status, body = response.status_code, response.json()
        if status == 200:
            turn = body["tactful"]["turn"], message, body["choices"][0]["message"]["content"]
            self.answered += [turn] * (turn not in self.answered)
        return status, body

    def succeeds(self, message, **options):
        status, body = self.say(message, **options)
        assert status == 200, body
        return body

    def fails(self, message, **options):
        status, body = self.say(message, **options)
        return status, body.get("error", {}).get("code")

    def export(self):
        return self.service.http.get(self.path).raise_for_status().json()

    def stored(self):
        turns = (turn for each in self.export()["conversations"] for turn in each["turns"])
        return [(turn["id"], turn["message"], turn["reply"]) for turn in turns]

    def redis_keys(self):
        return {key.decode() for key in self.service.redis.scan_iter(f"{self.person.prefix}:*")}

    def in_line(self):
        return self.service.redis.hlen(f"{self.person.prefix}:line")

    def check(self):
        """Every answered turn is stored once and in order, no lock is stuck, and the next works."""
        assert self.stored() == self.answered
        assert not self.in_line()
        self.succeeds("Hello again, how are you?")
        assert self.stored() == self.answered
        export = self.export()
        said = [text for _, *texts in self.answered for text in texts]
        assert [message["content"] for message in export["messages"]] == said
        assert len(export["states"]) == len(self.answered)
        assert not [key for key in self.redis_keys() if re.search(r":line\b", key)]
